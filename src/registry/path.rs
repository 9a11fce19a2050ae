//! Paths inside an image or an archive. They are text with `/`, and never paths on this machine.

/// A path from the root, without `.`, `..` or a leading `/`. `None` if it climbs out of the root.
pub fn normalize(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                parts.pop()?;
            }
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// What follows `folder` in `path`. Both are normalized, so the root is the empty string.
pub fn relative_to<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    if folder.is_empty() {
        return Some(path);
    }
    path.strip_prefix(folder)?.strip_prefix('/')
}
