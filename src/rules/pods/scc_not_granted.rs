use super::home::Home;
use crate::kube::Workload;
use crate::olm::claims::OpenShiftRange;
use crate::platform::constraints::{self, Constraint};
use crate::platform::{Objection, Release};
use crate::rbac::suggest::Home as RuleHome;
use crate::rbac::{Access, Answer, Request};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "scc-not-granted",
    class: Class::Fault,
    severity: Warning,
    summary: "OpenShift would refuse a pod under every constraint that its account may use",
    doc: "\
Runs on OpenShift. There every account may use the security context constraint `restricted-v2`, which
takes the pod's user and group from a range that each namespace is allotted. So it refuses a fixed
`runAsUser` or `fsGroup`, as it does host access, privileges and added capabilities. Any other
constraint takes the verb `use`. A constraint that a chart ships counts too.

This is a warning, since an administrator can grant a constraint by hand. It is a note when the CSV's
description speaks of constraints, when another of the operator's pods may grant one at run time, or
when the bundle is only for releases before 4.12.

A namespace that OpenShift exempts, such as `kube-system`, is not judged. The rule is counted as
skipped when the account may use a constraint that olmscan does not know, or when the operator's
Namespace sets its own range.",
    sources: &[
        "openshift/apiserver-library-go pkg/securitycontextconstraints/sccmatching/provider.go \
         ValidatePodSecurityContext ValidateContainerSecurityContext",
    ],
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    if !cx.platform.is_openshift() {
        return;
    }
    for workload in &cx.operator.workloads {
        if let Some(access) = cx.access(workload.account()) {
            check_workload(cx, workload, access, out);
        }
    }
}

fn check_workload(cx: &Context, workload: &Workload, access: &Access, out: &mut Verdict) {
    let candidates = candidates(cx, workload);
    let usable = candidates.iter().filter(|&&one| may_use(cx, access, one));
    let mut refusals = Vec::new();
    for constraint in usable {
        let objections = constraint.objections(workload);
        if objections.is_empty() {
            return;
        }
        refusals.push(objections);
    }
    let home = Home::of(cx, workload);
    if is_exempt(cx, &home) {
        return;
    }
    if home
        .manifest
        .is_some_and(|one| one.has_annotation("openshift.io/sa.scc.uid-range"))
    {
        return out.skip("the operator's Namespace sets its own range of users");
    }
    if !cx.is_denied(ask_for_unknown(access, workload, &known(cx))) {
        return out.skip("the account may use a security context constraint that is not known");
    }
    let admitting = candidates
        .iter()
        .find(|constraint| constraint.objections(workload).is_empty());
    // The constraint that comes nearest says best what is wrong, unless it is for user namespaces.
    let objections = refusals.into_iter().min_by_key(|objections| {
        let names = objections.iter().map(|objection| objection.name);
        (
            names.clone().contains(constraints::HOST_USERS),
            names.count(),
        )
    });
    let objections = objections.unwrap_or_else(|| vec![required_constraint(workload)]);
    let draft = describe(cx, workload, access, &objections, admitting.copied());
    out.report(draft.severity(if is_provided_for(cx, workload) {
        Note
    } else {
        Warning
    }));
}

/// The built-in constraints and the shipped ones.
fn known<'a>(cx: &Context<'a>) -> Vec<Constraint<'a>> {
    let objects = cx.operator.objects.iter();
    let shipped = objects.filter(|object| object.kind == constraints::KIND);
    let shipped = shipped.map(|object| Constraint(object.node));
    shipped
        .chain(constraints::built_in().iter().copied())
        .collect()
}

/// Those that admission tries for the pod.
fn candidates<'a>(cx: &Context<'a>, workload: &Workload) -> Vec<Constraint<'a>> {
    let mut candidates = known(cx);
    if let Some(required) = required_constraint(workload).at.non_empty() {
        candidates.retain(|constraint| constraint.name() == required);
    }
    candidates
}

fn required_constraint<'a>(workload: &Workload<'a>) -> Objection<'a> {
    let at = workload.annotations.entry("openshift.io/required-scc");
    Objection {
        name: "required",
        at,
        what: format!("requires the constraint `{}`", at.text()),
    }
}

fn use_of(constraint: &str) -> Request<'_> {
    Request {
        name: constraint,
        ..Request::new("use", constraints::GROUP, constraints::RESOURCE)
    }
}

fn may_use(cx: &Context, access: &Access, constraint: Constraint) -> bool {
    let is_old =
        newest_release(cx).is_some_and(|last| last < constraints::FIRST_WITH_RESTRICTED_V2);
    let answer = access.ask(&use_of(constraint.name()), access.home_scope());
    // An unknown role matters only if no known constraint will do, and is asked about then.
    matches!(answer, Answer::Allowed(_))
        || constraint.names_account(access.account)
        || (is_old && constraint.name() == "restricted")
}

/// May the account use a constraint that is none of these?
fn ask_for_unknown<'s, 'a>(
    access: &'s Access<'a>,
    workload: &Workload,
    known: &[Constraint],
) -> Answer<'s, 'a> {
    let required = required_constraint(workload).at.non_empty();
    let scope = Some(access.home_scope());
    access.ask_for_rule(constraints::GROUP, constraints::RESOURCE, scope, |rule| {
        rule.names.iter().chain(&required).any(|&name| {
            known.iter().all(|constraint| constraint.name() != name) && rule.allows(&use_of(name))
        })
    })
}

fn is_exempt(cx: &Context, home: &Home) -> bool {
    let manifest = home.manifest.as_ref();
    let run_level = manifest.and_then(|namespace| namespace.label("openshift.io/run-level"));
    matches!(run_level, Some("0" | "1"))
        || home
            .name
            .as_ref()
            .is_some_and(|name| !cx.platform.constrains_pods_in(name))
}

/// The last OpenShift that the operator is for. `None` if there is no last one.
fn newest_release(cx: &Context) -> Option<Release> {
    if cx.platform.openshift.is_some() {
        return cx.platform.openshift;
    }
    let range = cx.operator.bundle()?.openshift_versions();
    OpenShiftRange::parse(range.text())?.to
}

/// Whether anything shows that a constraint is granted in some other way, or no longer matters.
fn is_provided_for(cx: &Context, workload: &Workload) -> bool {
    let description = cx.operator.bundle().map(|bundle| bundle.csv.description());
    let description = description.map_or("", Node::text).to_ascii_lowercase();
    let mut words = description.split(|c: char| !c.is_ascii_alphanumeric());
    let is_documented = words.any(|word| matches!(word, "scc" | "sccs"))
        || description
            .replace(' ', "")
            .contains("securitycontextconstraint");
    let create = Request::new("create", constraints::GROUP, constraints::RESOURCE);
    let mut others = cx.operator.workloads.iter();
    let is_granted_later = others.any(|other| {
        !std::ptr::addr_eq(other, workload)
            && cx
                .access(other.account())
                .is_some_and(|access| matches!(access.ask_anywhere(&create), Answer::Allowed(_)))
    });
    let is_past = cx.platform.openshift.is_none()
        && newest_release(cx).is_some_and(|last| last < Release::OLDEST_CATALOG);
    is_documented || is_granted_later || is_past
}

fn describe(
    cx: &Context,
    workload: &Workload,
    access: &Access,
    objections: &[Objection],
    admitting: Option<Constraint>,
) -> Draft {
    let name = workload.name.text();
    let message = format!(
        "OpenShift refuses the pod of `{name}`, which {}",
        and_list(objections.iter().map(|objection| &objection.what))
    );
    let help = match admitting {
        Some(constraint) => format!(
            "leave these settings to OpenShift, or let the account use `{}`",
            constraint.name()
        ),
        None => "leave these settings to OpenShift".to_owned(),
    };
    let mut draft = Draft::new(objections[0].at, message, help)
        .related(
            workload.account_node(),
            "no constraint that this account may use allows it",
        )
        .about(name)
        .parts(objections.iter().map(|objection| objection.name))
        .modes(cx.operator.modes().to_vec())
        .effect("no pod is created: unable to validate against any security context constraint");
    for objection in &objections[1..] {
        draft = draft.related(objection.at, format!("it {}", objection.what));
    }
    match admitting {
        Some(constraint) => {
            let home = RuleHome::of(cx.operator, access, false);
            draft.granting(cx.operator, &home, &[use_of(constraint.name())])
        }
        None => draft,
    }
}
