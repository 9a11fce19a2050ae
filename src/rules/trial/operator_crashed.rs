use std::collections::BTreeMap;

use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "operator-crashed",
    class: Class::Fault,
    severity: Error,
    summary: "A container of the operator's kept exiting",
    doc: "\
Runs in `olmscan trial`. A container that exits is started again, and the third exit in one step is
a crash. One that a denial explains is reported as that denial. The finding has the end of the log.

It is an error only where the stage cannot be the cause:

- The image lacks the command, or the program does not know a flag that it is given.
- It panics at the start or on an example, and has read no stand-in, such as the node.
- It exits in one install mode, and does all its work in another.

Any other crash is a warning, as is one whose log tells of a missing host, file or API.",
    sources: &["kubernetes/kubernetes pkg/kubelet/kuberuntime/kuberuntime_manager.go doBackOff"],
    requires: &[Requirement::Trial],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(trials) = cx.trials() else {
        return out.skip("the operator could not be run");
    };
    let mut by_container: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for trial in &trials.each {
        for crash in &trial.crashes {
            let alike = by_container
                .entry((&crash.workload, &crash.container))
                .or_default();
            alike.push((crash, trial.mode));
        }
    }
    for ((workload, container), mut alike) in by_container {
        alike.sort_by_key(|(crash, _)| crash.excuse.is_some());
        let (crash, _) = alike[0];
        let mut message = format!(
            "the container `{container}` {} {}",
            crash.ending, crash.step
        );
        let mut help = "mend what its log names; --keep saves all of it";
        if let Some(excuse) = crash.excuse {
            message += &format!(", and the stage may be the cause: {excuse}");
            help = "mend what its log names, or give it what it lacks with --resources";
        }
        let workloads = cx.operator.workloads.iter();
        let own = workloads.filter(|one| one.name.text() == workload);
        let mut containers = own.flat_map(|one| &one.containers);
        let at = containers.find(|one| one.name() == container);
        let at = at.map_or(cx.operator.input.whole.start(), |one| {
            one.name_node().span()
        });
        let draft = Draft::new(at, message, help)
            .about(format!("{workload} {container}"))
            .severity(if crash.excuse.is_some() {
                Warning
            } else {
                Error
            })
            .modes(alike.iter().filter_map(|&(_, mode)| mode))
            .effect_lines(crash.log.clone());
        out.report(draft);
    }
}
