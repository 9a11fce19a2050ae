use std::sync::LazyLock;

use crate::kube::{Container, Image};
use crate::rules::prelude::*;
use crate::text::table_rows;

pub const RULE: Rule = Rule {
    id: "retired-image",
    class: Class::Fault,
    severity: Warning,
    summary: "An image comes from a repository that was shut down",
    doc: "\
The pull fails, unless the cluster has a mirror or the image is cached on the node. The rule looks
at containers, env values and `relatedImages`. The repositories are listed in
`src/data/retired-images.tsv`, each with its source.",
    sources: &[],
    requires: &[],
    check: Check::Install(check),
};

/// Repositories that were shut down.
struct Retirement {
    /// What their names start with.
    prefix: &'static str,
    /// What to use in their place.
    help: &'static str,
}

static RETIREMENTS: LazyLock<Vec<Retirement>> = LazyLock::new(|| {
    let mut retirements = Vec::new();
    for row in table_rows(include_str!("../../data/retired-images.tsv")) {
        let [prefix, help, _source] = row[..] else {
            panic!("a row of retired-images.tsv does not have three columns");
        };
        retirements.push(Retirement { prefix, help });
    }
    retirements
});

fn check(cx: &Context, out: &mut Verdict) {
    let mut reported = Vec::new();
    for image in named_images(cx.operator) {
        let retirement = RETIREMENTS
            .iter()
            .find(|retirement| image.repository.starts_with(retirement.prefix));
        if let Some(retirement) = retirement
            && !reported.contains(&image.repository)
        {
            reported.push(image.repository);
            out.report(describe(image, retirement));
        }
    }
}

/// Every variable's value is read as an image, since one that is none matches no repository.
fn named_images<'a>(operator: &Operator<'a>) -> impl Iterator<Item = Image<'a>> {
    let running = operator.containers().map(|container| container.image);
    let variables = operator.containers().flat_map(Container::env);
    let in_variables = variables.map(|variable| Image::read(variable.value()));
    running.chain(in_variables).chain(operator.related_images())
}

fn describe(image: Image, retirement: &Retirement) -> Draft {
    let message = format!("the repository `{}` was shut down", image.repository);
    Draft::new(image.node, message, retirement.help)
        .about(image.repository)
        .effect("the pull fails: ImagePullBackOff")
}
