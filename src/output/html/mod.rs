//! One self-contained page. Its script builds the DOM from embedded data, always as text and never
//! as markup.

mod data;
mod strings;

use std::io::{self, Write};

use base64::prelude::*;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::View;
use crate::outcome::Report;
use strings::Strings;

const SCRIPT: &str = concat!(
    include_str!("dom.js"),
    include_str!("graph.js"),
    include_str!("package.js"),
    include_str!("page.js")
);

/// The data is one list: each package, then the summary, then the strings that they refer to.
pub fn write(report: &Report, view: View, out: &mut dyn Write) -> io::Result<()> {
    let script_hash = BASE64_STANDARD.encode(Sha256::digest(SCRIPT));
    let policy =
        format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_hash}'");
    let head = include_str!("page.html")
        .replace("POLICY", &policy)
        .replace("/* STYLE */", include_str!("page.css"));
    write!(out, "{head}<script id=\"data\" type=\"application/json\">[")?;

    let mut strings = Strings::default();
    for package in data::packages(report) {
        embed(out, &strings.intern(package))?;
        write!(out, ",")?;
    }
    embed(out, &strings.intern(data::summary(report, view)))?;
    write!(out, ",")?;
    embed(out, &strings.in_order())?;
    writeln!(out, "]</script>\n<script>{SCRIPT}</script>")
}

/// With `<` escaped, no text can end the script element that holds the data.
fn embed(out: &mut dyn Write, value: &Value) -> io::Result<()> {
    out.write_all(value.to_string().replace('<', "\\u003c").as_bytes())
}
