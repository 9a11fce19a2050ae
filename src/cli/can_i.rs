//! `olmscan can-i`

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::input_args::InputArgs;
use super::{Exit, output, say};
use crate::olm::{Bundle, Mode};
use crate::platform::resources;
use crate::rbac::{Access, Grant, Install, Request, Scope, invalid};
use crate::text::{inert, table};

#[derive(clap::Args)]
pub struct Args {
    /// Such as get, list or watch
    #[arg(required_unless_present = "list")]
    verb: Option<String>,
    /// RESOURCE[.GROUP][/NAME], or a non-resource URL that starts with /
    #[arg(required_unless_present = "list")]
    resource: Option<String>,
    /// A bundle, a chart or a set of manifests
    #[arg(long = "in", value_name = "TARGET")]
    target: String,
    /// Print every grant instead
    #[arg(long, conflicts_with_all = ["verb", "resource", "subresource"])]
    list: bool,
    /// Such as status or log
    #[arg(long)]
    subresource: Option<String>,
    /// The namespace of the request [default: the install namespace]
    #[arg(long, short)]
    namespace: Option<String>,
    /// Ask at cluster scope
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    /// The service account [default: the operator's; with --list, all]
    #[arg(long = "as", value_name = "ACCOUNT")]
    account: Option<String>,
    /// OwnNamespace, SingleNamespace, MultiNamespace or AllNamespaces [default: every supported mode]
    #[arg(long, value_parser = |name: &str| Mode::named(name).ok_or("spell it as in the CSV, such as AllNamespaces"))]
    mode: Option<Mode>,
    /// Where the operator is installed [default: the suggested namespace, else `operators`]
    #[arg(long, value_name = "NAMESPACE")]
    install_namespace: Option<String>,
    /// A namespace that the OperatorGroup targets; may be repeated
    #[arg(long = "target-namespace", value_name = "NAMESPACE")]
    targets: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let input = self.input.load_one(&self.target)?;
        let bundle = Bundle::read(&input);
        let own = self
            .account_in(&bundle)
            .and_then(|account| bundle.namespace_of(account))
            .map(String::from);
        let home = self
            .install_namespace
            .clone()
            .or(own)
            .or(bundle.suggested_namespace())
            .unwrap_or("operators".into());
        let installs = self.installs(&bundle, &home)?;
        if invalid::fails_plan(&bundle) {
            say(
                "warning: the InstallPlan fails, so the bundle's roles are never created; `olmscan check` says why",
            );
        }
        if let Some(account) = self
            .account
            .as_deref()
            .filter(|account| *account != "default" && !bundle.accounts().contains(account))
        {
            say(&format!(
                "warning: the target has no account `{account}`; it has {}",
                bundle.accounts().join(", ")
            ));
        }
        match self.verb.as_deref().zip(self.resource.as_deref()) {
            Some((verb, resource)) => self.answer(&bundle, &installs, verb, resource),
            None => output::print(&self.listing(&bundle, &installs)).map(|()| Exit::Clean),
        }
    }

    fn account_in<'a>(&'a self, bundle: &Bundle<'a>) -> Option<&'a str> {
        self.account
            .as_deref()
            .or(bundle.operator().map(|operator| operator.account()))
    }

    fn installs<'a>(&'a self, bundle: &Bundle, home: &'a str) -> Result<Vec<Install<'a>>> {
        let targets = self
            .targets
            .iter()
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .unique()
            .collect_vec();
        let required = Mode::required_by(home, &targets);
        let modes = match self.mode {
            _ if !targets.is_empty() => required,
            Some(_) => self.mode.as_slice(),
            None => &bundle.modes,
        };
        for mode in modes.iter().filter(|&&mode| !bundle.supports(mode)) {
            say(&format!(
                "warning: the bundle does not support {mode}; OLM creates its roles, but fails the CSV"
            ));
        }
        if !targets.is_empty() {
            let mode = required[0];
            let fits = |asked| {
                asked == mode
                    || asked == Mode::Own && self.install_namespace.is_none() && targets.len() == 1
            };
            ensure!(
                self.mode.is_none_or(fits),
                "these target namespaces mean {mode}"
            );
            let namespace = if self.mode == Some(Mode::Own) {
                targets[0]
            } else {
                home
            };
            return Ok(vec![Install {
                mode: self.mode.or(Some(mode)),
                namespace,
                targets,
            }]);
        }
        let modes = modes
            .iter()
            .copied()
            .map(Some)
            .chain(modes.is_empty().then_some(None));
        Ok(modes.map(|mode| Install::new(mode, home)).collect())
    }

    fn scope<'a>(&'a self, install: &Install<'a>) -> Scope<'a> {
        if self.all_namespaces {
            Scope::Cluster
        } else {
            self.namespace
                .as_deref()
                .map_or(install.home(), Scope::Namespace)
        }
    }

    fn answer(
        &self,
        bundle: &Bundle,
        installs: &[Install],
        verb: &str,
        typed: &str,
    ) -> Result<Exit> {
        let account = self
            .account_in(bundle)
            .context("the target has no deployment; name an account with --as")?;
        let (typed, name) = typed
            .split_once('/')
            .filter(|_| !typed.starts_with('/'))
            .unwrap_or((typed, ""));
        let (group, plural) = if typed.starts_with('/') {
            ("", typed)
        } else {
            resolve(bundle, typed)?
        };
        let resource = std::iter::once(plural)
            .chain(self.subresource.as_deref().filter(|sub| !sub.is_empty()))
            .join("/");
        let request = Request {
            verb,
            group,
            resource: &resource,
            name,
            is_url: typed.starts_with('/'),
        };
        // A resource with no namespace is asked at cluster scope, unless the user says otherwise.
        let is_cluster_scoped = self.namespace.is_none() && bundle.is_cluster_scoped(group, plural);
        let mut is_allowed = true;
        let mut reasons = Vec::new();
        for install in installs {
            let access = Access::installed(bundle, install, account);
            let grant = access.grant_for(
                &request,
                if is_cluster_scoped {
                    Scope::Cluster
                } else {
                    self.scope(install)
                },
            );
            is_allowed &= grant.is_some();
            let reason = match grant {
                Some(grant) => format!("allowed by {}{}", grant.origin, place(grant)),
                None if access.has_opaque_role => {
                    "no known rule allows it; a role of the cluster's may".to_owned()
                }
                None if access.grant_anywhere(&request).is_some() => {
                    "granted only in another namespace".to_owned()
                }
                None => format!("no rule of `{account}` allows it"),
            };
            reasons.push(
                install
                    .mode
                    .map_or(reason.clone(), |mode| format!("{mode}: {reason}")),
            );
        }
        output::print(if is_allowed { "yes\n" } else { "no\n" })?;
        reasons
            .iter()
            .for_each(|reason| say(&format!("  {reason}")));
        Ok(if is_allowed { Exit::Clean } else { Exit::Found })
    }

    fn listing(&self, bundle: &Bundle, installs: &[Install]) -> String {
        let accounts = self
            .account
            .as_deref()
            .map_or_else(|| bundle.accounts(), |account| vec![account]);
        let is_narrowed = self.all_namespaces || self.namespace.is_some();
        let mut sections = itertools::iproduct!(installs, accounts).map(|(install, account)| {
            let access = Access::installed(bundle, install, account);
            let grants = access
                .grants
                .iter()
                .filter(|grant| !is_narrowed || grant.scope.includes(self.scope(install)));
            let mut rows = vec![["SCOPE", "RESOURCE", "NAMES", "VERBS", "FROM"].map(String::from)];
            for grant in grants {
                let rule = &grant.rule;
                let pairs = itertools::iproduct!(&rule.groups, &rule.resources)
                    .map(|(group, resource)| resources::qualified(group, resource));
                rows.extend(
                    pairs
                        .chain(rule.urls.iter().map(|url| url.to_string()))
                        .map(|resource| {
                            let scope = grant.scope.namespace().unwrap_or("(cluster)").to_owned();
                            [
                                scope,
                                resource,
                                rule.names.join(","),
                                rule.verbs.join(","),
                                grant.origin.to_string(),
                            ]
                        }),
                );
            }
            let mode = install
                .mode
                .map(|mode| format!(" in {mode}"))
                .unwrap_or_default();
            format!(
                "Account {}{mode}\n{}",
                inert(account),
                table(&rows.into_iter().unique().collect_vec())
            )
        });
        sections.join("\n")
    }
}

fn place(grant: &Grant) -> String {
    let at = grant
        .rule
        .node
        .map(|node| format!(" at {}:{}", node.file.path, node.span().line_in_text()));
    at.unwrap_or_default()
}

/// The group and plural of what the user typed. Without a group it may be a plural, a kind or a short name.
fn resolve<'a>(bundle: &Bundle<'a>, typed: &'a str) -> Result<(&'a str, &'a str)> {
    if let Some((plural, group)) = typed.split_once('.') {
        return Ok((group, plural));
    }
    if bundle
        .written_rules()
        .any(|rule| rule.groups.contains(&"") && rule.resources.contains(&typed))
    {
        return Ok(("", typed));
    }
    let is_named = |plural: &str, kind: &str| plural == typed || kind.eq_ignore_ascii_case(typed);
    let built_in = resources::ALL.iter().filter(|known| {
        is_named(known.plural, known.kind) || known.short_names.split(',').contains(&typed)
    });
    let built_in = built_in.map(|known| {
        (
            (
                !known.group.is_empty(),
                known.removed.is_some(),
                !known.is_kubernetes,
            ),
            (known.group, known.plural),
        )
    });
    let shipped = bundle
        .crds
        .iter()
        .filter(|crd| is_named(crd.plural, crd.kind));
    let shipped = shipped.map(|crd| ((true, false, true), (crd.group, crd.plural)));
    let best = built_in
        .chain(shipped)
        .unique()
        .min_set_by_key(|(rank, _)| *rank);
    match best[..] {
        [] => Ok(("", typed)),
        [(_, only)] => Ok(only),
        _ => bail!(
            "`{typed}` may be {}; name the group",
            best.iter()
                .map(|(_, (group, plural))| format!("{plural}.{group}"))
                .join(" or ")
        ),
    }
}
