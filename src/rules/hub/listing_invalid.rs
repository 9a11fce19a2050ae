use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "listing-invalid",
    severity: Error,
    summary: "OperatorHub would refuse the provider, a maintainer, a link or the icon",
    doc: "\
The provider needs a name. A maintainer needs a name and an email address, and a link a name and a URL. There is at
most one icon, a GIF, JPEG, PNG or SVG. The version is not 0.0.0.",
    requires: &[],
    check: Check::Listing(check),
};

const ICON_TYPES: &[&str] = &["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

fn is_email(text: &str) -> bool {
    let address = text
        .trim()
        .strip_suffix('>')
        .and_then(|text| text.rsplit_once('<'))
        .map_or(text.trim(), |(_, address)| address);
    address
        .split('@')
        .collect_tuple()
        .is_some_and(|(user, host)| {
            [user, host]
                .iter()
                .all(|part| !part.is_empty() && !part.contains([' ', ',']))
        })
}

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    let mut require =
        |cause: Cause, node: Node, is_valid: fn(&str) -> bool, what: &str, wanted: &str| {
            if !is_valid(node.text()) {
                let problem = if node.text().trim().is_empty() {
                    "is missing"
                } else {
                    "is malformed"
                };
                out.report(
                    Draft::new(node, format!("{what} {problem}"), format!("give {wanted}"))
                        .cause(&cause),
                );
            }
        };
    let is_filled = |text: &str| !text.trim().is_empty();
    require(
        Cause::new("listing-provider"),
        bundle.csv.spec("provider.name"),
        is_filled,
        "the provider's name",
        "it in `spec.provider.name`",
    );
    require(
        Cause::new("listing-version"),
        bundle.version_node,
        |text| text != "0.0.0",
        "the version",
        "one above 0.0.0",
    );
    for maintainer in bundle.csv.spec("maintainers").items() {
        require(
            Cause::new("listing-maintainer-name"),
            maintainer.get("name"),
            is_filled,
            "a maintainer's name",
            "a name",
        );
        require(
            Cause::new("listing-maintainer-email"),
            maintainer.get("email"),
            is_email,
            "a maintainer's email",
            "one email address",
        );
    }
    for link in bundle.csv.spec("links").items() {
        require(
            Cause::new("listing-link-name"),
            link.get("name"),
            is_filled,
            "a link's name",
            "a name",
        );
        require(
            Cause::new("listing-link-url"),
            link.get("url"),
            |url| url.starts_with('/') || reqwest::Url::parse(url).is_ok(),
            "a link's URL",
            "a whole URL",
        );
    }
    if let Some(icon) = bundle.csv.spec("icon").items().next() {
        require(
            Cause::new("listing-icon-data"),
            icon.get("base64data"),
            is_filled,
            "the icon's data",
            "the image in base64",
        );
        require(
            Cause::new("listing-icon-type"),
            icon.get("mediatype"),
            |text| ICON_TYPES.contains(&text),
            "the icon's media type",
            &ICON_TYPES.join(" or "),
        );
    }
    out.extend(bundle.csv.spec("icon").items().nth(1).map(|second| {
        Draft::new(second, "there is more than one icon", "keep one").about("icons")
    }));
}
