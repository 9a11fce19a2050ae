//! The release that a Go program was built as. Go's runtime/debug package has the format.

use std::fs::File;
use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem;
use regex::Regex;

use crate::limits::MIB;
use crate::observed::BuiltAs;
use crate::system::disk::read_limited;

/// cmd/go puts these bytes before the text.
const START: &[u8] = b"\x30\x77\xaf\x0c\x92\x74\x08\x02\x41\xe1\xc1\x07\xe6\xd6\x18\xe6path\t";
const END: &[u8] = b"\xf9\x32\x43\x31\x86\x18\x20\x72\x00\x82\x42\x10\x41\x16\xd8\xf2";
const LARGEST_PROGRAM: u64 = 512 * MIB;

/// Only a release counts. A commit that has no tag is given a pseudo-version, which names none.
static MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^mod\t(?<path>\S+)\t(?:v(?<release>\d+\.\d+\.\d+)(?:\+dirty)?\t)?")
        .expect("the pattern is valid")
});

static LINKED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"-X[ =]['\\"]*(?<package>\S+)\.[vV]ersion=v?(?<release>\d+\.\d+\.\d+)['\\"\s]"#)
        .expect("the pattern is valid")
});

pub fn read(program: &Path) -> Option<BuiltAs> {
    let bytes = read_limited(File::open(program).ok()?, 0, LARGEST_PROGRAM, "it").ok()?;
    let rest = &bytes[memmem::find(&bytes, START)?..];
    parse(&String::from_utf8_lossy(&rest[..memmem::find(rest, END)?]))
}

fn parse(text: &str) -> Option<BuiltAs> {
    let module = MODULE.captures(text);
    let path = module.as_ref().map(|module| &module["path"]);
    // The Helm and Ansible operators are programs of the SDK's, with its version.
    if path.is_some_and(|path| path.starts_with("github.com/operator-framework/")) {
        return None;
    }
    if let Some(release) = module.as_ref().and_then(|module| module.name("release")) {
        return Some(BuiltAs {
            version: release.as_str().to_owned(),
            is_of_module: true,
        });
    }
    let linked = LINKED.captures_iter(text).find(|flag| {
        &flag["package"] == "main" || path.is_some_and(|path| flag["package"].starts_with(path))
    })?;
    Some(BuiltAs {
        version: linked["release"].to_owned(),
        is_of_module: false,
    })
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn only_a_release_of_the_program_itself_counts() {
        let release = |module: &str, flags: &str| {
            let text = format!("path\ta\nmod\t{module}\t\nbuild\t-ldflags=\"{flags}\"\n");
            parse(&text).map(|built| (built.version, built.is_of_module))
        };
        let of = |version: &str, is_of_module| Some((version.to_owned(), is_of_module));
        assert_eq!(release("a.io/b\tv1.2.3", ""), of("1.2.3", true));
        assert_eq!(release("a.io/b\tv1.2.4-0.20260101000000-abc", ""), None);
        let linked = "-s -X 'a.io/b/version.Version=v1.2.3'";
        assert_eq!(release("a.io/b\t(devel)", linked), of("1.2.3", false));
        assert_eq!(release("a.io/other\t(devel)", linked), None);
        assert_eq!(
            release("a.io/b\t(devel)", "-X main.version=1.2.3-4-gabc"),
            None
        );
        let sdk = "github.com/operator-framework/operator-sdk\tv1.42.0";
        assert_eq!(release(sdk, ""), None);
    }
}
