//! Reads the pages of a repository's list of tags.

use std::io::BufReader;

use anyhow::{Context, Result};
use reqwest::header::LINK;
use serde::Deserialize;

use super::transport::{Download, header_text};

/// The first page, from the repository's URL.
pub const PATH: &str = "tags/list";

/// One page of the list.
pub struct TagPage {
    pub tags: Vec<String>,
    /// Where the next page is, from the repository's URL. `None` on the last page.
    pub next_path: Option<String>,
}

#[derive(Deserialize)]
struct TagPageBody {
    /// A repository with no tags may give `null`.
    tags: Option<Vec<String>>,
}

impl TagPage {
    pub fn read(download: Download) -> Result<Self> {
        let body: TagPageBody = serde_json::from_reader(BufReader::new(download.body))
            .context("the tag list is malformed")?;
        let mut tags = body.tags.unwrap_or_default();
        tags.retain(|tag| is_safe_in_url(tag));
        Ok(Self {
            tags,
            next_path: next_path(header_text(&download.headers, LINK)),
        })
    }
}

/// A tag goes into a URL, where `..`, `/` or `?` would ask for something else.
fn is_safe_in_url(tag: &str) -> bool {
    !tag.starts_with('.')
        && tag
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// Reads a `Link` header such as `</v2/demo/tags/list?last=v1>; rel="next"`.
fn next_path(links: &str) -> Option<String> {
    let (target, _) = links
        .split('<')
        .filter_map(|link| link.split_once('>'))
        .find(|(_, parameters)| parameters.contains("next"))?;
    // A bare query is relative to the list, and not to the repository.
    if target.starts_with('?') {
        Some(format!("{PATH}{target}"))
    } else {
        Some(target.to_owned())
    }
}
