use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "marker-ignored",
    class: Class::Fault,
    severity: Warning,
    summary: "A `+kubebuilder:rbac` marker never reaches the generated role",
    doc: "\
Runs with `--needs`. controller-gen reads these markers only at package level. It silently ignores
one inside a function or a struct, and one in the doc comment of a func, type, var or const. olmscan
still counts such a marker as a need.

A marker that does not parse, or that names resources and no `groups`, is reported too.",
    sources: &[],
    requires: &[Requirement::Needs],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let Some(needs) = &cx.settings.needs else {
        return;
    };
    for marker in &needs.lost_markers {
        let span = marker.place.span();
        let draft = Draft::new(span, &marker.problem, marker.cure)
            .about(span.text())
            .effect("the generated role lacks this rule");
        out.report(draft);
    }
}
