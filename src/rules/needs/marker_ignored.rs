use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "marker-ignored",
    severity: Warning,
    summary: "A `+kubebuilder:rbac` marker never reaches the generated role",
    doc: "\
Runs with `--needs`. controller-gen reads these markers only at package level. It silently ignores one inside a function
or a struct, and one in the doc comment that touches a func, type, var or const. Such a marker still counts as a need.

A marker that does not parse, or that names resources and no `groups`, is reported too.",
    requires: &[Requirement::Needs],
    check: Check::Files(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    for lost in cx
        .settings
        .needs
        .iter()
        .flat_map(|needs| &needs.lost_markers)
    {
        let draft =
            Draft::new(lost.place.span(), &lost.problem, lost.cure).about(lost.place.span().text());
        out.report(draft.effect("the generated role lacks this rule"));
    }
}
