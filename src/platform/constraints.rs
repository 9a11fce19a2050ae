//! OpenShift's security context constraints. A pod is admitted if any one that its account may use
//! has no objection. This follows `sccmatching/provider.go` in openshift/apiserver-library-go.

use std::sync::LazyLock;

use super::Release;
use super::pod::{Objection, Pod, is_false};
use super::pod_security::is_safe_sysctl;
use crate::kube::Workload;
use crate::yaml::{File, Node};

pub const GROUP: &str = "security.openshift.io";
pub const RESOURCE: &str = "securitycontextconstraints";
pub const KIND: &str = "SecurityContextConstraints";

/// The name of the objection to a pod that has no user namespace.
pub const HOST_USERS: &str = "host-users";

/// The built-in constraints, from the one that allows least. Any that is not named comes last.
const NARROWEST_FIRST: [&str; 11] = [
    "restricted-v2",
    "restricted-v3",
    "nonroot-v2",
    "restricted",
    "nonroot",
    "anyuid",
    "hostnetwork-v2",
    "hostnetwork",
    "hostmount-anyuid",
    "hostmount-anyuid-v2",
    "hostaccess",
];

/// Before this release every account might use `restricted`, and there was no `restricted-v2`.
pub const FIRST_WITH_RESTRICTED_V2: Release = Release(4, 11);

static TABLE: LazyLock<File> = LazyLock::new(|| {
    let text = include_str!("../data/openshift/constraints.yaml");
    File::new(String::new(), text.as_bytes())
});

/// In the order of [`NARROWEST_FIRST`].
pub fn built_in() -> &'static [Constraint<'static>] {
    static ALL: LazyLock<Vec<Constraint>> = LazyLock::new(|| {
        let mut all: Vec<_> = TABLE.root().items().map(Constraint).collect();
        all.sort_by_key(|constraint| {
            let mut names = NARROWEST_FIRST.iter();
            let place = names.position(|&name| name == constraint.name());
            place.unwrap_or(NARROWEST_FIRST.len())
        });
        all
    });
    &ALL
}

/// A SecurityContextConstraints object.
#[derive(Clone, Copy)]
pub struct Constraint<'c>(pub Node<'c>);

impl<'c> Constraint<'c> {
    pub fn name(self) -> &'c str {
        self.0.at("metadata.name").text()
    }

    /// Whether its own `users` or `groups` may take in an account. The namespace is not compared.
    pub fn names_account(self, account: &str) -> bool {
        let ending = format!(":{account}");
        let mut groups = self.0.get("groups").items().map(Node::text);
        let mut users = self.0.get("users").items().map(Node::text);
        groups
            .any(|group| group == "system:authenticated" || group.starts_with("system:serviceacc"))
            || users.any(|user| user.ends_with(&ending))
    }

    /// Only what the pod sets can be at fault, since the constraint fills in the rest.
    pub fn objections<'a>(self, workload: &Workload<'a>) -> Vec<Objection<'a>> {
        let pod = Pod(workload);
        let mut found = Vec::new();
        found.extend(self.to_user(pod));
        found.extend(self.to_groups(pod));
        found.extend(self.to_host_access(pod));
        found.extend(self.to_privileges(pod));
        found.extend(self.to_volumes(pod));
        found.extend(self.to_confinement(pod));
        found
    }

    fn to_user<'a>(self, pod: Pod<'_, 'a>) -> Option<Objection<'a>> {
        let strategy = self.0.get("runAsUser");
        let kind = strategy.get("type").text();
        let mut users = pod.effective("runAsUser").filter(|user| user.exists());
        let refused = users.find(|&user| match kind {
            "MustRunAs" => user.text() != strategy.get("uid").text(),
            // With no range here, the namespace's holds, which no manifest can know.
            "MustRunAsRange" => !is_within(
                user,
                strategy.get("uidRangeMin"),
                strategy.get("uidRangeMax"),
            ),
            "MustRunAsNonRoot" => user.text() == "0",
            _ => false,
        });
        if let Some(user) = refused {
            let what = format!("runs as the user {}", user.text());
            return Some(Objection::new("user", user, what));
        }
        let at = pod
            .effective("runAsNonRoot")
            .find(|value| is_false(*value))?;
        (kind == "MustRunAsNonRoot").then(|| Objection::new("user", at, "may run as root"))
    }

    fn to_groups<'a>(self, pod: Pod<'_, 'a>) -> Option<Objection<'a>> {
        let fs_group = pod.setting("fsGroup").existing();
        if let Some(at) = fs_group.filter(|&group| !self.allows_group("fsGroup", group)) {
            let what = format!("has the `fsGroup` {}", at.text());
            return Some(Objection::new("fs-group", at, what));
        }
        let mut others = pod.setting("supplementalGroups").items();
        let at = others.find(|&group| !self.allows_group("supplementalGroups", group))?;
        let what = format!("is in the group {}", at.text());
        Some(Objection::new("group", at, what))
    }

    fn allows_group(self, key: &str, group: Node) -> bool {
        let strategy = self.0.get(key);
        let mut ranges = strategy.get("ranges").items();
        strategy.get("type").text() != "MustRunAs"
            || ranges.any(|range| is_within(group, range.get("min"), range.get("max")))
    }

    fn to_host_access<'a>(self, pod: Pod<'_, 'a>) -> Vec<Objection<'a>> {
        let mut found = Vec::new();
        for (field, permit) in [
            ("hostNetwork", "allowHostNetwork"),
            ("hostPID", "allowHostPID"),
            ("hostIPC", "allowHostIPC"),
        ] {
            if pod.field(field).is_true() && !self.0.get(permit).is_true() {
                let what = format!("sets `{field}`");
                found.push(Objection::new(field, pod.field(field), what));
            }
        }
        if let Some(port) = pod.host_port()
            && !self.0.get("allowHostPorts").is_true()
        {
            let what = format!("takes the host port {}", port.text());
            found.push(Objection::new("host-port", port, what));
        }
        if self.0.get("userNamespaceLevel").text() == "RequirePodLevel" && !pod.has_user_namespace()
        {
            let what = "does not set `hostUsers: false`";
            found.push(Objection::new(HOST_USERS, pod.field("hostUsers"), what));
        }
        found
    }

    fn to_privileges<'a>(self, pod: Pod<'_, 'a>) -> Vec<Objection<'a>> {
        let mut found = Vec::new();
        let first_true = |path| pod.of_containers(path).find(|value| value.is_true());
        if let Some(at) = first_true("privileged")
            && !self.0.get("allowPrivilegedContainer").is_true()
        {
            found.push(Objection::new("privileged", at, "is privileged"));
        }
        if let Some(at) = first_true("allowPrivilegeEscalation")
            && is_false(self.0.get("allowPrivilegeEscalation"))
        {
            found.push(Objection::new(
                "escalation",
                at,
                "allows privilege escalation",
            ));
        }
        let refused = pod.added_capabilities().find(|name| {
            !self.lists("allowedCapabilities", name.text())
                && !self.lists("defaultAddCapabilities", name.text())
        });
        if let Some(at) = refused {
            let what = format!("adds the capability {}", at.text());
            found.push(Objection::new("capability-added", at, what));
        }
        let mut read_only = pod.of_containers("readOnlyRootFilesystem");
        if let Some(at) = read_only.find(|value| is_false(*value))
            && self.0.get("readOnlyRootFilesystem").is_true()
        {
            found.push(Objection::new("writable-root", at, "has a writable root"));
        }
        found
    }

    fn to_volumes<'a>(self, pod: Pod<'_, 'a>) -> Option<Objection<'a>> {
        let allows_host_path = self.0.get("allowHostDirVolumePlugin").is_true();
        // The server gives a constraint that lists no volumes all but the host's.
        let is_open = !self.0.get("volumes").exists();
        let (kind, at) = pod.volume_sources().find(|&(kind, _)| match kind {
            "hostPath" => !allows_host_path,
            _ => !is_open && !self.lists("volumes", kind),
        })?;
        Some(Objection::new(
            "volume",
            at,
            format!("has a `{kind}` volume"),
        ))
    }

    fn to_confinement<'a>(self, pod: Pod<'_, 'a>) -> Vec<Objection<'a>> {
        let mut found = Vec::new();
        let selinux = self.0.get("seLinuxContext");
        if selinux.get("type").text() == "MustRunAs" {
            let required = selinux.get("seLinuxOptions");
            let mut written = pod.anywhere("seLinuxOptions");
            if let Some(at) = written.find(|&options| !is_same_label(options, required)) {
                found.push(Objection::new(
                    "selinux",
                    at,
                    "sets its own SELinux options",
                ));
            }
        }
        let mut profiles = pod.anywhere("seccompProfile");
        if let Some(profile) = profiles.find(|&profile| !self.allows_seccomp(profile)) {
            let at = profile.get("type");
            let what = format!("has the seccomp profile {}", at.text());
            found.push(Objection::new("seccomp", at, what));
        }
        if let Some(at) = pod
            .sysctl_names()
            .find(|name| !self.allows_sysctl(name.text()))
        {
            let what = format!("sets the sysctl `{}`", at.text());
            found.push(Objection::new("sysctl", at, what));
        }
        found
    }

    fn allows_seccomp(self, profile: Node) -> bool {
        let names = match profile.get("type").text() {
            "RuntimeDefault" => vec!["runtime/default".to_owned(), "docker/default".to_owned()],
            "Unconfined" => vec!["unconfined".to_owned()],
            "Localhost" => vec![format!(
                "localhost/{}",
                profile.get("localhostProfile").text()
            )],
            _ => return true,
        };
        names.iter().any(|name| self.lists("seccompProfiles", name))
    }

    fn allows_sysctl(self, name: &str) -> bool {
        let mut patterns = self.0.get("allowedUnsafeSysctls").items().map(Node::text);
        is_safe_sysctl(name, Release::NEWEST_OPENSHIFT.kubernetes())
            || patterns.any(|pattern| match pattern.strip_suffix('*') {
                Some(prefix) => name.starts_with(prefix),
                None => name == pattern,
            })
    }

    /// Whether one of its lists has this item, or `*`.
    fn lists(self, key: &str, wanted: &str) -> bool {
        let mut items = self.0.get(key).items().map(Node::text);
        items.any(|item| item == "*" || item.eq_ignore_ascii_case(wanted))
    }
}

fn is_within(id: Node, least: Node, most: Node) -> bool {
    match [id, least, most].map(|node| node.text().parse::<i64>()) {
        [Ok(id), Ok(least), Ok(most)] => (least..=most).contains(&id),
        _ => false,
    }
}

/// With no level required, the namespace's is, which no manifest can know.
fn is_same_label(options: Node, required: Node) -> bool {
    let mut parts = ["level", "role", "type", "user"].into_iter();
    required.get("level").exists()
        && parts.all(|part| options.get(part).text() == required.get(part).text())
}
