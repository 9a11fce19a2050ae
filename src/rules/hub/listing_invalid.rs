use crate::olm::{Icon, Link, Maintainer};
use crate::rules::prelude::*;

pub const RULE: Rule = Rule {
    id: "listing-invalid",
    class: Class::Policy,
    severity: Error,
    summary: "OperatorHub would refuse the provider, a maintainer, a link or the icon",
    doc: "\
OperatorHub's validator requires these of a CSV:

- The provider has a name.
- The version is not 0.0.0.
- Each maintainer has a name and an email address.
- Each link has a name and a URL.
- There is at most one icon, and it is a GIF, JPEG, PNG or SVG.",
    sources: &[
        "operator-framework/api pkg/validation/internal/operatorhub.go checkSpecProviderName checkSpecMaintainers checkSpecLinks checkSpecIcon",
    ],
    requires: &[],
    check: Check::Listing(check),
};

/// `validMediatypes` in operator-framework/api.
const ICON_TYPES: &[&str] = &["image/gif", "image/jpeg", "image/png", "image/svg+xml"];

fn check(_cx: &Context, bundle: &Bundle, out: &mut Verdict) {
    check_provider(bundle.csv.provider_name(), out);
    check_version(bundle.version_node, out);
    for maintainer in bundle.csv.maintainers() {
        check_maintainer(&maintainer, out);
    }
    for link in bundle.csv.links() {
        check_link(&link, out);
    }
    let mut icons = bundle.csv.icons();
    if let Some(first) = icons.next() {
        check_icon(&first, out);
    }
    if let Some(second) = icons.next() {
        let draft = Draft::new(second.node, "there is more than one icon", "keep one icon");
        out.report(draft.about("icons"));
    }
}

fn check_provider(name: Node, out: &mut Verdict) {
    if is_blank(name) {
        let draft = describe(name, "the provider's name", "set `spec.provider.name`");
        out.report(draft.cause(&Cause::new("listing-provider")));
    }
}

fn check_version(version: Node, out: &mut Verdict) {
    if version.text() == "0.0.0" {
        let draft = Draft::new(
            version,
            "OperatorHub does not accept the version 0.0.0",
            "give a version above 0.0.0",
        );
        out.report(draft.cause(&Cause::new("listing-version")));
    }
}

fn check_maintainer(maintainer: &Maintainer, out: &mut Verdict) {
    let Maintainer { name, email } = *maintainer;
    if is_blank(name) {
        let draft = describe(name, "a maintainer's name", "give a name");
        let cause = Cause::new("listing-maintainer-name");
        out.report(draft.cause(&cause).parts([email.text()]));
    }
    if !is_email(email.text()) {
        let draft = describe(email, "a maintainer's email", "give one email address");
        let cause = Cause::new("listing-maintainer-email");
        out.report(draft.cause(&cause).parts([name.text()]));
    }
}

fn check_link(link: &Link, out: &mut Verdict) {
    let Link { name, url } = *link;
    if is_blank(name) {
        let draft = describe(name, "a link's name", "give a name");
        let cause = Cause::new("listing-link-name");
        out.report(draft.cause(&cause).parts([url.text()]));
    }
    if !is_url(url.text()) {
        let draft = describe(url, "a link's URL", "give a whole URL");
        let cause = Cause::new("listing-link-url");
        out.report(draft.cause(&cause).parts([name.text()]));
    }
}

fn check_icon(icon: &Icon, out: &mut Verdict) {
    if is_blank(icon.base64_data) {
        let help = "give the image in base64";
        let draft = describe(icon.base64_data, "the icon's data", help);
        out.report(draft.cause(&Cause::new("listing-icon-data")));
    }
    if !ICON_TYPES.contains(&icon.media_type.text()) {
        let help = format!("give {}", ICON_TYPES.join(" or "));
        let draft = describe(icon.media_type, "the icon's media type", &help);
        out.report(draft.cause(&Cause::new("listing-icon-type")));
    }
}

/// `subject` is how the message names the field.
fn describe(field: Node, subject: &str, help: &str) -> Draft {
    let message = if is_blank(field) {
        format!("{subject} is missing")
    } else {
        format!("{subject} is malformed")
    };
    Draft::new(field, message, help)
}

fn is_blank(field: Node) -> bool {
    field.text().trim().is_empty()
}

/// Comes near to Go's `mail.ParseAddress`, which the validator uses. That takes one address, bare
/// or as `Name <user@host>`.
fn is_email(text: &str) -> bool {
    let text = text.trim();
    let address = bracketed_address(text).unwrap_or(text);
    let Some((user, host)) = address.split_once('@') else {
        return false;
    };
    is_address_part(user) && is_address_part(host)
}

fn bracketed_address(text: &str) -> Option<&str> {
    let (_name, address) = text.strip_suffix('>')?.rsplit_once('<')?;
    Some(address)
}

fn is_address_part(text: &str) -> bool {
    !text.is_empty() && !text.contains([' ', ',', '@'])
}

/// The validator uses Go's `url.ParseRequestURI`, which takes an absolute path too.
fn is_url(text: &str) -> bool {
    text.starts_with('/') || reqwest::Url::parse(text).is_ok()
}
