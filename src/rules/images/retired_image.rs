use crate::kube::Image;
use crate::rules::prelude::*;
use crate::text::table_rows;

pub const RULE: Rule = Rule {
    id: "retired-image",
    severity: Warning,
    summary: "An image comes from a repository that was shut down",
    doc: "\
The pull fails, unless the cluster has a mirror or the image is cached on the node. The repositories are listed in
`src/data/retired-images.tsv`, each with its source.",
    requires: &[],
    check: Check::Install(check),
};

fn check(cx: &Context, out: &mut Verdict) {
    let env = cx
        .operator
        .containers()
        .flat_map(|container| container.env())
        .map(|env| Image::read(env.value()));
    let images = cx
        .operator
        .containers()
        .map(|container| container.image)
        .chain(env)
        .chain(cx.operator.related_images());
    let retired = table_rows(include_str!("../../data/retired-images.tsv")).collect_vec();
    let found = images.filter_map(|image| {
        Some((
            image,
            retired
                .iter()
                .find(|row| image.repository.starts_with(row[0]))?,
        ))
    });
    for (image, row) in found.unique_by(|(image, _)| image.repository) {
        let draft = Draft::new(
            image.node,
            format!("`{}` is no longer served", image.repository),
            row[1],
        );
        out.report(
            draft
                .about(image.repository)
                .effect("the pull fails: ImagePullBackOff"),
        );
    }
}
