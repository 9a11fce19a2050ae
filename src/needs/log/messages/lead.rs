//! Reads the words before a message: `pods "web" is forbidden: User "jo" `.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::patterns::{OPTIONAL_QUOTE, QUOTE, WORD, captured, pattern, tail};

/// Room for a resource with its group and for an object's name, at up to 253 characters each.
const LONGEST_OBJECT: usize = 600;

/// The word "user" may also end a user's name or a group's, so more than the last one is tried.
const USER_WORDS_TRIED: usize = 3;

static USER: LazyLock<Regex> = LazyLock::new(|| {
    let groups = r"\(groups=\[[^\]]*\]\) ";
    pattern(&format!(
        r#"^[Uu]ser {QUOTE}(?<name>[^"']+){QUOTE} (?:{groups})?$"#
    ))
});

static OBJECT: LazyLock<Regex> = LazyLock::new(|| {
    let name = format!("{QUOTE}(?<name>{WORD}){OPTIONAL_QUOTE}");
    pattern(&format!(
        "(?<resource>[a-z0-9.-]+)(?: {name})? is forbidden: $"
    ))
});

/// client-go's reflector names a Go type, or for an unstructured one, a kind or a resource.
static INFORMER: LazyLock<Regex> = LazyLock::new(|| {
    let listed = r"\*[^ ]+|[^ ]+, (?:Kind|Resource)=[^ ]+|<unspecified>";
    pattern(&format!(
        "[Ff]ailed to list (?:{listed}): [^ ]+ is forbidden: $"
    ))
});

/// Whether a text ends with the words of an informer whose list was refused.
pub fn is_of_informer(text: &[u8]) -> bool {
    INFORMER.is_match(tail(text, LONGEST_OBJECT))
}

/// The user that a message is about.
pub struct User<'a> {
    pub name: String,
    /// The lead, up to the word "User".
    pub text_before: &'a [u8],
}

/// The user that a lead ends with.
pub fn user_at_end(lead: &[u8]) -> Option<User<'_>> {
    // The first letter is left out of the search, because it may be of either case.
    for second_letter in memchr::memmem::rfind_iter(lead, b"ser ").take(USER_WORDS_TRIED) {
        let (text_before, rest) = lead.split_at(second_letter.checked_sub(1)?);
        if let Some(user) = USER.captures(rest) {
            let name = captured(&user, "name");
            return Some(User { name, text_before });
        }
    }
    None
}

/// The object that a request was refused for.
#[derive(Default)]
pub struct ForbiddenObject {
    /// As in `deployments.apps`.
    pub qualified_resource: String,
    /// Empty for a request that names no object, such as a list.
    pub name: String,
}

/// The object in the `pods "web" is forbidden: ` that a text ends with.
pub fn object_at_end(text: &[u8]) -> Option<ForbiddenObject> {
    let object = OBJECT.captures(tail(text, LONGEST_OBJECT))?;
    Some(ForbiddenObject {
        qualified_resource: captured(&object, "resource"),
        name: captured(&object, "name"),
    })
}

/// Splits `deployments.apps` into its resource and its group. The core group is empty.
pub fn resource_and_group(qualified: &str) -> (&str, &str) {
    qualified.split_once('.').unwrap_or((qualified, ""))
}
