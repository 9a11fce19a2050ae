use super::home::Home;
use crate::kube::Workload;
use crate::platform::pod_security::{self, Level};
use crate::platform::{Objection, Release};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "pod-security-violated",
    class: Class::Fault,
    severity: Error,
    summary: "Pod Security admission would refuse a pod",
    doc: "\
A namespace may enforce the `baseline` or the `restricted` level of the Pod Security Standards. The
Deployment is then accepted, and no pod is ever created. Admission judges the pod's spec, and not the
user in its image.

The level is that of the label `pod-security.kubernetes.io/enforce` on the pod's Namespace, if the
operator ships one, and otherwise that of `--pod-security`. With neither, nothing is enforced. The
standard's version is that of the label `enforce-version`, of `--kube-version`, or else the newest.

| Case | Severity |
| --- | --- |
| The pod is refused in its namespace | error |
| The Namespace is only likely to be the pod's, as a CSV's suggested namespace is | warning |
| OpenShift's default constraint fills in all that the pod lacks | warning with `--pod-security`, \
else note |",
    sources: &["kubernetes/pod-security-admission policy/checks.go DefaultChecks"],
    requires: &[],
    check: Check::Install(check),
};

const LEVEL_LABEL: &str = "pod-security.kubernetes.io/enforce";
const VERSION_LABEL: &str = "pod-security.kubernetes.io/enforce-version";

/// What a workload's pods are held to.
struct Policy<'a> {
    level: Level,
    version: Option<Release>,
    /// The Namespace that says so. Without one, the user does.
    namespace: Option<Node<'a>>,
    is_certain: bool,
}

fn check(cx: &Context, out: &mut Verdict) {
    for workload in &cx.operator.workloads {
        let Some(policy) = policy_for(cx, workload) else {
            continue;
        };
        let version = policy.version.or(cx.platform.stated_kubernetes());
        let version = version.unwrap_or(Release::NEWEST_KUBERNETES);
        let objections = pod_security::objections(workload, policy.level, version);
        if !objections.is_empty() {
            out.report(describe(cx, workload, &policy, &objections));
        }
    }
}

fn policy_for<'a>(cx: &Context<'a>, workload: &Workload) -> Option<Policy<'a>> {
    let by_flag = cx.settings.pod_security.map(|level| Policy {
        level,
        version: None,
        namespace: None,
        is_certain: true,
    });
    let Some(manifest) = Home::of(cx, workload).manifest else {
        return by_flag;
    };
    if by_flag.is_some() && !manifest.is_certain {
        return by_flag;
    }
    let level = match manifest.label(LEVEL_LABEL) {
        Some("baseline") => Level::Baseline,
        Some("restricted") => Level::Restricted,
        Some(_) => return None,
        None => return by_flag,
    };
    Some(Policy {
        level,
        version: manifest.label(VERSION_LABEL).and_then(Release::parse),
        namespace: Some(manifest.at),
        is_certain: manifest.is_certain,
    })
}

fn describe(cx: &Context, workload: &Workload, policy: &Policy, objections: &[Objection]) -> Draft {
    let name = workload.name.text();
    let level = policy.level;
    let whats = objections.iter().map(|objection| &objection.what);
    let message = format!(
        "the pod of `{name}` is not `{level}`: it {}",
        whats.format(", it ")
    );
    let help = "set or remove these in the pod's spec, or run it in a namespace that allows them";
    let mut draft = Draft::new(objections[0].at, message, help)
        .maybe_related(policy.namespace, format!("this enforces `{level}`"))
        .about(name)
        .parts(objections.iter().map(|objection| objection.name))
        .modes(cx.operator.modes().to_vec())
        .effect(format!(
            "no pod is created: violates PodSecurity \"{level}\""
        ));
    for objection in objections[1..].iter().filter(|one| one.at.exists()) {
        draft = draft.related(objection.at, format!("it {}", objection.what));
    }
    if objections
        .iter()
        .any(pod_security::is_filled_in_by_openshift)
    {
        draft = draft.yaml(RESTRICTED_CONTEXT);
    }
    if cx.platform.is_openshift()
        && objections
            .iter()
            .all(pod_security::is_filled_in_by_openshift)
    {
        let effect = "OpenShift fills these in under restricted-v2; elsewhere no pod is created";
        let severity = if cx.settings.pod_security.is_some() {
            Warning
        } else {
            Note
        };
        return draft.severity(severity).effect(effect);
    }
    draft.severity(if policy.is_certain { Error } else { Warning })
}

const RESTRICTED_CONTEXT: &str = "\
# in each container
securityContext:
  allowPrivilegeEscalation: false
  capabilities: {drop: [ALL]}
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}";
