use crate::kube::Object;
use crate::olm::Form;
use crate::rules::prelude::*;
use crate::yaml::File;

pub const RULE: Rule = Rule {
    id: "document-ignored",
    class: Class::Fault,
    severity: Warning,
    summary: "OLM would not read a document",
    doc: "\
OLM's tools read only the first YAML document of a file, so an object in a later document is never
installed. A comment above the first `---` counts as a document, so the object below that `---` is
lost too.",
    sources: &["operator-framework/operator-registry pkg/configmap/configmap.go loadBundle"],
    requires: &[],
    check: Check::Bundle(check),
};

fn check(cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    // A stream of objects, as on standard input, is not how OLM would get them.
    if bundle.files.form == Form::Loose {
        return;
    }
    for file in &cx.operator.input.manifests {
        check_file(file, out);
    }
}

fn check_file(file: &File, out: &mut Verdict) {
    let mut documents = file.documents();
    if let Some(first) = documents.next().and_then(Object::read)
        && follows_comment_and_separator(first)
    {
        out.report(describe(
            first,
            "a comment above `---` makes the first document empty",
            "move the comment below the `---`",
        ));
    }
    for later in documents.filter_map(Object::read) {
        out.report(describe(
            later,
            "it is not the first document",
            "put the object in a file of its own",
        ));
    }
}

/// Whether the text above the object has a comment, and a `---` below that comment.
fn follows_comment_and_separator(object: Object) -> bool {
    let above = &object.node.file.text()[..object.node.extent().start];
    above
        .lines()
        .skip_while(|line| !line.trim_start().starts_with('#'))
        .any(|line| line.starts_with("---"))
}

fn describe(object: Object, reason: &str, help: &str) -> Draft {
    let message = format!("OLM does not read {object}: {reason}");
    Draft::new(object.kind_node(), message, help)
        .cause(&object.cause())
        .effect("the object is not installed")
}
