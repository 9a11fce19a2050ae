//! `olmscan can-i`

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::cluster_args::install_mode;
use super::input_args::InputArgs;
use super::{Exit, output, say};
use crate::kube::Workload;
use crate::olm::Mode;
use crate::operator::Operator;
use crate::output::grants;
use crate::platform::Platform;
use crate::rbac::{Access, Answer, Install, Request, ResourceName, Scope, invalid};

#[derive(clap::Args)]
pub struct Args {
    /// The verb of the request, such as get, list or watch
    #[arg(required_unless_present = "list")]
    verb: Option<String>,
    /// RESOURCE[.GROUP][/NAME], or a non-resource URL that starts with /
    #[arg(required_unless_present = "list")]
    resource: Option<String>,
    /// The bundle, chart or set of manifests that is installed
    #[arg(long = "in", value_name = "TARGET")]
    target: String,
    /// Print every grant of the install, in place of one answer
    #[arg(long, conflicts_with_all = ["verb", "resource", "subresource"])]
    list: bool,
    /// The subresource of the request, such as status, log or exec
    #[arg(long)]
    subresource: Option<String>,
    /// The namespace of the request [default: the install namespace]
    #[arg(long, short)]
    namespace: Option<String>,
    /// Ask about a request across all namespaces
    #[arg(long, short = 'A', conflicts_with = "namespace")]
    all_namespaces: bool,
    /// The service account that makes the request [default: the operator's; with --list, all]
    #[arg(long = "as", value_name = "ACCOUNT")]
    account: Option<String>,
    /// The install mode: OwnNamespace, SingleNamespace, MultiNamespace or AllNamespaces [default:
    /// every supported mode]
    #[arg(long, value_parser = install_mode)]
    mode: Option<Mode>,
    /// Where the operator is installed [default: the suggested namespace, else `operators`, or on
    /// OpenShift `openshift-operators`]
    #[arg(long, value_name = "NAMESPACE")]
    install_namespace: Option<String>,
    /// A namespace that the OperatorGroup targets; may be repeated
    #[arg(long = "target-namespace", value_name = "NAMESPACE")]
    targets: Vec<String>,
    #[command(flatten)]
    input: InputArgs,
}

/// What users write after a slash when they mean a subresource, as rules and findings spell it.
const COMMON_SUBRESOURCES: &[&str] = &[
    "status",
    "finalizers",
    "scale",
    "log",
    "exec",
    "attach",
    "portforward",
    "proxy",
    "eviction",
    "binding",
    "token",
    "approval",
    "ephemeralcontainers",
];

impl Args {
    pub fn run(self) -> Result<Exit> {
        let namespace = self.install_namespace.as_deref();
        let loaded = self.input.load_one(&self.target, namespace)?;
        let operator = Operator::read(&loaded.input);
        operator
            .ensure_whole()
            .with_context(|| self.target.clone())?;
        let platform = loaded.platform(&operator);
        let home = self.home(&operator, platform);
        let installs = self.installs(&operator, platform, &home)?;
        self.warn_of_target(&operator);
        if let (Some(verb), Some(resource)) = (&self.verb, &self.resource) {
            return self.answer(&operator, &installs, verb, resource);
        }
        output::print(&self.listing(&operator, &installs))?;
        Ok(Exit::Clean)
    }

    fn warn_of_target(&self, operator: &Operator) {
        if invalid::fails_plan(operator) {
            say(
                "warning: the InstallPlan fails, so the bundle's roles are never created; \
                 `olmscan check` says why",
            );
        }
        let accounts = operator.accounts();
        if let Some(account) = self.account.as_deref()
            && account != "default"
            && !accounts.contains(&account)
        {
            let known = accounts.join(", ");
            say(&format!(
                "warning: the target has no account `{account}`; it has {known}"
            ));
        }
    }

    fn account_in<'a>(&'a self, operator: &Operator<'a>) -> Option<&'a str> {
        self.account
            .as_deref()
            .or(operator.main_workload().map(Workload::account))
    }

    /// The namespace that the operator is installed in.
    fn home(&self, operator: &Operator, platform: Platform) -> String {
        let in_manifests = self
            .account_in(operator)
            .and_then(|account| operator.namespace_of(account));
        match self.install_namespace.as_deref().or(in_manifests) {
            Some(namespace) => namespace.to_owned(),
            None => operator
                .suggested_namespace()
                .unwrap_or(platform.global_namespace().to_owned()),
        }
    }

    fn installs<'a>(
        &'a self,
        operator: &Operator,
        platform: Platform,
        home: &'a str,
    ) -> Result<Vec<Install<'a>>> {
        let targets = self
            .targets
            .iter()
            .map(String::as_str)
            .filter(|name| !name.is_empty())
            .unique()
            .collect_vec();
        if !targets.is_empty() {
            return Ok(vec![self.install_for(targets, operator, platform, home)?]);
        }
        let modes = if self.mode.is_some() {
            self.mode.as_slice()
        } else {
            operator.modes()
        };
        warn_of_unsupported(operator, modes);
        if modes.is_empty() {
            return Ok(vec![Install::new(platform, None, home)]);
        }
        Ok(modes
            .iter()
            .map(|&mode| Install::new(platform, Some(mode), home))
            .collect())
    }

    /// The install that an OperatorGroup with these target namespaces makes.
    fn install_for<'a>(
        &self,
        targets: Vec<&'a str>,
        operator: &Operator,
        platform: Platform,
        home: &'a str,
    ) -> Result<Install<'a>> {
        let required = Mode::required_by(home, &targets);
        warn_of_unsupported(operator, required);
        let implied = required[0];
        let mode = self.mode.unwrap_or(implied);
        // In OwnNamespace the one target says where the operator is installed, unless a flag does.
        let target_is_home =
            mode == Mode::Own && targets.len() == 1 && self.install_namespace.is_none();
        ensure!(
            mode == implied || target_is_home,
            "these target namespaces mean {implied}"
        );
        let namespace = if target_is_home { targets[0] } else { home };
        Ok(Install {
            platform,
            mode: Some(mode),
            namespace,
            targets,
        })
    }

    fn scope<'a>(&'a self, install: &Install<'a>) -> Scope<'a> {
        if self.all_namespaces {
            return Scope::Cluster;
        }
        self.namespace
            .as_deref()
            .map_or(install.home(), Scope::Namespace)
    }

    fn answer(
        &self,
        operator: &Operator,
        installs: &[Install],
        verb: &str,
        typed: &str,
    ) -> Result<Exit> {
        let account = self
            .account_in(operator)
            .context("the target has no deployment; name an account with --as")?;
        let resource;
        let request = if typed.starts_with('/') {
            Request::url(verb, typed)
        } else {
            let (typed, name) = typed.split_once('/').unwrap_or((typed, ""));
            let resolved = ResourceName::resolve(operator, typed)?;
            resource = self.with_subresource(resolved.plural, name);
            Request {
                name,
                ..Request::new(verb, resolved.group, &resource)
            }
        };
        // A resource with no namespace is asked at cluster scope, unless the user says otherwise.
        let is_cluster_scoped = self.namespace.is_none() && request.is_cluster_scoped(operator);
        let mut is_allowed = true;
        let mut reasons = Vec::new();
        for install in installs {
            let access = Access::installed(operator, install, account);
            let scope = if is_cluster_scoped {
                Scope::Cluster
            } else {
                self.scope(install)
            };
            let answer = access.ask(&request, scope);
            is_allowed &= matches!(answer, Answer::Allowed(_));
            reasons.push(grants::reason(install, &access, &request, answer));
        }
        output::print(if is_allowed { "yes\n" } else { "no\n" })?;
        for reason in reasons {
            say(&format!("  {reason}"));
        }
        Ok(if is_allowed { Exit::Clean } else { Exit::Found })
    }

    /// As in kubectl, what follows a slash is an object's name, even if it reads like a
    /// subresource.
    fn with_subresource(&self, plural: &str, name: &str) -> String {
        if let Some(subresource) = &self.subresource
            && !subresource.is_empty()
        {
            return format!("{plural}/{subresource}");
        }
        if COMMON_SUBRESOURCES.contains(&name) {
            say(&format!(
                "warning: `{name}` is read as the name of an object; \
                 for the subresource, write `{plural} --subresource {name}`"
            ));
        }
        plural.to_owned()
    }

    fn listing(&self, operator: &Operator, installs: &[Install]) -> String {
        let accounts = match self.account.as_deref() {
            Some(account) => vec![account],
            None => operator.accounts(),
        };
        let is_narrowed = self.all_namespaces || self.namespace.is_some();
        let mut sections = Vec::new();
        for install in installs {
            for account in &accounts {
                let access = Access::installed(operator, install, account);
                sections.push(grants::list(
                    install,
                    &access,
                    is_narrowed.then(|| self.scope(install)),
                ));
            }
        }
        sections.join("\n")
    }
}

fn warn_of_unsupported(operator: &Operator, modes: &[Mode]) {
    for mode in modes.iter().filter(|&&mode| !operator.supports(mode)) {
        say(&format!(
            "warning: the bundle does not support {mode}; OLM creates its roles, but fails the CSV"
        ));
    }
}
