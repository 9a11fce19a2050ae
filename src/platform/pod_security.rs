//! The Pod Security Standards, as the checks of kubernetes/pod-security-admission enforce them.

use super::Release;
use super::pod::{Objection, Pod, is_false};
use crate::kube::Workload;
use crate::yaml::Node;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    Baseline,
    Restricted,
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Baseline => "baseline",
            Self::Restricted => "restricted",
        })
    }
}

const BASELINE_CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

const RESTRICTED_VOLUMES: [&str; 9] = [
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

/// Each with the minor release of Kubernetes from which it is allowed.
const SAFE_SYSCTLS: [(&str, u32); 14] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
    ("net.ipv4.tcp_notsent_lowat", 37),
    ("net.ipv4.tcp_slow_start_after_idle", 37),
];

const HANDLERS: [&str; 5] = [
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
    "lifecycle.postStart",
    "lifecycle.preStop",
];

pub(super) fn is_safe_sysctl(name: &str, version: Release) -> bool {
    let mut safe = SAFE_SYSCTLS.iter();
    safe.any(|&(known, minor)| known == name && version >= Release(1, minor))
}

/// One for each check of the standard's `version` that the pod fails.
pub fn objections<'a>(
    workload: &Workload<'a>,
    level: Level,
    version: Release,
) -> Vec<Objection<'a>> {
    let mut checks = Checks {
        pod: Pod(workload),
        version,
        found: Vec::new(),
    };
    checks.host_access();
    checks.confinement();
    match level {
        Level::Baseline => checks.only_baseline(),
        Level::Restricted => checks.only_restricted(),
    }
    checks.found
}

struct Checks<'w, 'a> {
    pod: Pod<'w, 'a>,
    version: Release,
    found: Vec<Objection<'a>>,
}

impl<'a> Checks<'_, 'a> {
    /// `{}` in `what` stands for the value at fault.
    fn object(&mut self, name: &'static str, at: Option<Node<'a>>, what: &str) {
        if let Some(at) = at {
            self.found
                .push(Objection::new(name, at, what.replace("{}", at.text())));
        }
    }

    fn is_from(&self, minor: u32) -> bool {
        self.version >= Release(1, minor)
    }

    fn spares_user_namespace(&self) -> bool {
        self.is_from(35) && self.pod.has_user_namespace()
    }

    fn host_access(&mut self) {
        let pod = self.pod;
        let shared = ["hostNetwork", "hostPID", "hostIPC"].map(|name| pod.field(name));
        let at = shared.into_iter().find(|value| value.is_true());
        self.object("host-namespaces", at, "shares a namespace of the host");
        self.object("host-port", pod.host_port(), "takes the host port {}");
        let at = pod
            .of_containers("privileged")
            .find(|value| value.is_true());
        self.object("privileged", at, "is privileged");
        let mut host_processes = pod.anywhere("windowsOptions.hostProcess");
        let at = host_processes.find(|value| value.is_true());
        self.object("host-process", at, "runs as a host process");
        if self.is_from(34) {
            let places = itertools::iproduct!(pod.containers(), HANDLERS, ["httpGet", "tcpSocket"]);
            let at = places
                .map(|(container, handler, kind)| container.node.at(handler).get(kind).get("host"))
                .find(|host| !host.text().is_empty());
            self.object("probe-host", at, "names the host `{}` in a probe or a hook");
        }
    }

    fn confinement(&mut self) {
        let pod = self.pod;
        let by_annotation = pod.0.annotations.entries().find(|(key, profile)| {
            key.starts_with("container.apparmor.security.beta.kubernetes.io/")
                && !matches!(profile.text(), "" | "runtime/default")
                && !profile.text().starts_with("localhost/")
        });
        let mut by_field = pod.anywhere("appArmorProfile.type");
        let at = by_field.find(|kind| !is_confining(*kind));
        let at = at.or(by_annotation.map(|(_, profile)| profile));
        self.object("apparmor", at, "has the AppArmor profile `{}`");

        let mut types = pod.anywhere("seLinuxOptions.type");
        let at = types.find(|kind| match kind.text() {
            "" | "container_t" | "container_init_t" | "container_kvm_t" => false,
            "container_engine_t" => !self.is_from(31),
            _ => true,
        });
        let mut others = pod
            .anywhere("seLinuxOptions.user")
            .chain(pod.anywhere("seLinuxOptions.role"));
        let at = at.or(others.find(|value| !value.text().is_empty()));
        self.object("selinux", at, "has the SELinux option `{}`");

        let mut sysctls = pod.sysctl_names();
        let at = sysctls.find(|name| !is_safe_sysctl(name.text(), self.version));
        self.object("sysctl", at, "sets the sysctl `{}`");
    }

    /// The checks that the restricted level has stricter ones in place of.
    fn only_baseline(&mut self) {
        let pod = self.pod;
        let mut added = pod.added_capabilities();
        let at = added.find(|name| !BASELINE_CAPABILITIES.contains(&name.text()));
        self.object("capability-added", at, "adds the capability {}");
        let host_path = pod.volume_sources().find(|(kind, _)| *kind == "hostPath");
        let at = host_path.map(|(_, source)| source);
        self.object("volume", at, "has a `hostPath` volume");
        self.explicit_seccomp();
        if !self.spares_user_namespace() {
            self.proc_mount();
        }
    }

    fn only_restricted(&mut self) {
        let pod = self.pod;
        let mut sources = pod.volume_sources();
        if let Some((kind, at)) = sources.find(|(kind, _)| !RESTRICTED_VOLUMES.contains(kind)) {
            let what = format!("has a `{kind}` volume");
            self.found.push(Objection::new("volume", at, what));
        }
        self.proc_mount();
        if !self.spares_user_namespace() {
            self.non_root();
        }
        // Windows has none of these settings.
        if pod.field("os.name").text() == "windows" {
            return;
        }
        let mut escalations = pod.of_containers("allowPrivilegeEscalation");
        let at = escalations.find(|value| !is_false(*value));
        self.object(
            "escalation",
            at,
            "does not set `allowPrivilegeEscalation: false`",
        );
        let mut dropped = pod.of_containers("capabilities.drop");
        let at = dropped.find(|list| !list.texts().contains(&"ALL"));
        self.object("capabilities-kept", at, "does not drop ALL capabilities");
        let mut added = pod.added_capabilities();
        let at = added.find(|name| name.text() != "NET_BIND_SERVICE");
        self.object("capability-added", at, "adds the capability {}");
        self.explicit_seccomp();
        let at = pod
            .effective("seccompProfile.type")
            .find(|kind| !kind.exists());
        self.object("seccomp-absent", at, "sets no `seccompProfile`");
    }

    fn non_root(&mut self) {
        let pod = self.pod;
        let at = pod.anywhere("runAsNonRoot").find(|value| !value.is_true());
        let at = at.or(pod.effective("runAsNonRoot").find(|value| !value.exists()));
        self.object("non-root", at, "does not set `runAsNonRoot: true`");
        let at = pod.anywhere("runAsUser").find(|user| user.text() == "0");
        self.object("root", at, "runs as the user 0");
    }

    fn explicit_seccomp(&mut self) {
        let mut kinds = self.pod.anywhere("seccompProfile.type");
        let at = kinds.find(|kind| !is_confining(*kind));
        self.object("seccomp", at, "has the seccomp profile {}");
    }

    fn proc_mount(&mut self) {
        let mut mounts = self.pod.of_containers("procMount");
        let at = mounts.find(|mount| mount.exists() && mount.text() != "Default");
        self.object("proc-mount", at, "has the `procMount` {}");
    }
}

fn is_confining(profile_type: Node) -> bool {
    matches!(profile_type.text(), "RuntimeDefault" | "Localhost")
}

/// Whether OpenShift's default constraint mends it, by filling in a setting that the pod leaves
/// out.
pub fn is_filled_in_by_openshift(objection: &Objection) -> bool {
    objection.name == "capabilities-kept" || !objection.at.exists()
}
