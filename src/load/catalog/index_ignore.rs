//! `.indexignore` files, which leave paths out of a catalog by the rules of `.gitignore`.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use ignore::gitignore::GitignoreBuilder;

use crate::text::decode;

const NAME: &str = ".indexignore";

/// `names` is as for [`super::split`].
pub fn apply(
    names: &mut Vec<(String, String)>,
    read: impl Fn(&str) -> Result<Vec<u8>, String>,
) -> Result<()> {
    let mut matchers = Vec::new();
    for (path, below) in names.extract_if(.., |(_, below)| Path::new(below).ends_with(NAME)) {
        let text = decode(&read(&path).map_err(|cause| anyhow!("{path}: {cause}"))?);
        let mut builder = GitignoreBuilder::new(".");
        for line in text.lines() {
            builder.add_line(None, line).with_context(|| path.clone())?;
        }
        matchers.push((
            below[..below.len() - NAME.len()].to_owned(),
            builder.build()?,
        ));
    }
    // The deepest file that has something to say decides.
    matchers.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
    names.retain(|(_, below)| {
        let verdicts = matchers.iter().filter_map(|(folder, matcher)| {
            Some(matcher.matched_path_or_any_parents(below.strip_prefix(folder)?, false))
        });
        !verdicts
            .into_iter()
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
    });
    Ok(())
}
