use crate::kube::Object;
use crate::olm::Form;
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "document-ignored",
    severity: Warning,
    summary: "OLM would not read a document",
    doc: "\
OLM's tools read only the first YAML document of a file. An object after it is never installed. A comment above the
first `---` makes that first document empty, so the object below is lost too.",
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    for file in cx
        .operator
        .input
        .manifests
        .iter()
        .filter(|_| bundle.files.form != Form::Loose)
    {
        for (at, object) in file
            .documents()
            .enumerate()
            .filter_map(|(at, root)| Some((at, Object::read(root)?)))
        {
            let lead = file.text()[..object.node.extent().start].lines();
            let (cause, help) = match at {
                0 if lead
                    .skip_while(|line| !line.trim_start().starts_with('#'))
                    .any(|line| line.starts_with("---")) =>
                {
                    (
                        "a comment above `---` makes the first document empty",
                        "move the comment below the `---`",
                    )
                }
                0 => continue,
                _ => (
                    "it is not the first document",
                    "put it in a file of its own",
                ),
            };
            let draft = Draft::new(
                object.node.get("kind"),
                format!("OLM does not read {object}: {cause}"),
                help,
            );
            out.report(
                draft
                    .cause(&object.cause())
                    .effect("the object is not installed"),
            );
        }
    }
}
