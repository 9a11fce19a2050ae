//! The API server's rules for names, as in `k8s.io/apimachinery/pkg/util/validation`.

/// RFC 1123's limits, which Kubernetes takes over.
const LONGEST_DNS_LABEL: usize = 63;
const LONGEST_DNS_SUBDOMAIN: usize = 253;

const LONGEST_LABEL_VALUE: usize = 63;
/// A port's name is an IANA service name, which RFC 6335 limits to this.
const LONGEST_PORT_NAME: usize = 15;

/// The form of most objects' names, such as `demo.example.com`.
pub fn is_dns_subdomain(text: &str) -> bool {
    // Unlike DNS itself, Kubernetes does not limit the length of each part.
    text.len() <= LONGEST_DNS_SUBDOMAIN && text.split('.').all(is_dns_part)
}

/// The form of a container's or a namespace's name: a subdomain without dots.
pub fn is_dns_label(text: &str) -> bool {
    text.len() <= LONGEST_DNS_LABEL && is_dns_part(text)
}

/// A DNS label by the older RFC 1035, which must start with a letter.
pub fn is_rfc_1035_label(text: &str) -> bool {
    is_dns_label(text) && text.starts_with(|first: char| first.is_ascii_lowercase())
}

pub fn is_port_name(text: &str) -> bool {
    text.len() <= LONGEST_PORT_NAME
        && is_dns_label(text)
        && !text.contains("--")
        && text.contains(char::is_alphabetic)
}

/// Whether a label may have this value. It may be empty.
pub fn is_label_value(text: &str) -> bool {
    if text.is_empty() {
        return true;
    }
    text.len() <= LONGEST_LABEL_VALUE
        && text.starts_with(is_alphanumeric)
        && text.ends_with(is_alphanumeric)
        && text
            .chars()
            .all(|character| is_alphanumeric(character) || "-_.".contains(character))
}

/// The key of a label or, in lower case, of an annotation: `name` or `example.com/name`.
pub fn is_qualified_name(text: &str) -> bool {
    let name = match text.split_once('/') {
        Some((prefix, _)) if !is_dns_subdomain(prefix) => return false,
        Some((_, name)) => name,
        None => text,
    };
    !name.is_empty() && is_label_value(name)
}

pub fn is_label(key: &str, value: &str) -> bool {
    is_qualified_name(key) && is_label_value(value)
}

/// What may stand between two dots of a subdomain.
fn is_dns_part(text: &str) -> bool {
    text.starts_with(is_lower_alphanumeric)
        && text.ends_with(is_lower_alphanumeric)
        && text
            .chars()
            .all(|character| is_lower_alphanumeric(character) || character == '-')
}

fn is_alphanumeric(character: char) -> bool {
    character.is_ascii_alphanumeric()
}

fn is_lower_alphanumeric(character: char) -> bool {
    character.is_ascii_lowercase() || character.is_ascii_digit()
}
