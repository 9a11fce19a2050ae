//! Reading logs: their wrappings, their size, and the words that are no denial.

use std::io::Read;

use itertools::Itertools;
use proptest::prelude::*;

use super::messages::LONGEST_MESSAGE;
use super::{BLOCK_BYTES, Explanation, text_only};
use crate::limits::DENIALS;

const MESSAGE: &str = "pods \"web-0\" is forbidden: User \"jo\" cannot get resource \"pods/log\" \
                       in API group \"\" in the namespace \"team\"";

fn read(log: impl AsRef<[u8]>) -> Explanation {
    Explanation::read(log.as_ref()).unwrap()
}

/// Each denial of a log, as `verb resource.group name namespace`.
fn denials(log: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for denial in read(log).denials {
        let resource = denial.request().qualified_resource();
        lines.push([denial.verb, resource, denial.name, denial.namespace].join(" "));
    }
    lines
}

/// The ways in which logs, and the pages that they are pasted into, wrap a message.
const WRAPPINGS: &[fn(&str) -> String] = &[
    |text| serde_json::json!({"log": text}).to_string(),
    |text| format!("level=error msg={text:?}"),
    |text| format!("\x1b[31m{text}\x1b[0m"),
    |text| text.replace(" cannot ", "\r\n    cannot\n    "),
    |text| format!("1,\"{}\"", text.replace('"', "\"\"")),
    |text| text.replace('"', "&quot;"),
    |text| text.replace(' ', "\u{a0}"),
    |text| text.replace('"', "\\u0022"),
];

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_stack_of_wrappings_reads_the_same(
        wrappings in prop::collection::vec(0..WRAPPINGS.len(), 0..4),
        noise in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let mut wrapped = MESSAGE.to_owned();
        for index in wrappings {
            wrapped = WRAPPINGS[index](&wrapped);
        }
        let log = [&noise[..], b"\n\n", wrapped.as_bytes()].concat();
        prop_assert_eq!(read(log).denials, read(MESSAGE).denials);
    }
}

#[test]
fn a_message_is_read_across_blocks() {
    let end_of_first_search = BLOCK_BYTES - LONGEST_MESSAGE;
    for start in [BLOCK_BYTES - 10, BLOCK_BYTES - 60, end_of_first_search - 25] {
        let before = "x".repeat(start);
        let after = "y".repeat(BLOCK_BYTES);
        let log = format!("{before} {MESSAGE} {after}");
        assert_eq!(denials(&log), ["get pods/log web-0 team"]);
    }
}

const WEBHOOK: &str = r#"admission webhook "check.example.com" denied the request:"#;

#[test]
fn the_words_of_an_admission_webhook_are_no_denial() {
    let policy = "ValidatingAdmissionPolicy 'sizes' with binding 'all' denied request:";
    for log in [
        r#"User "jo" cannot set spec.size in the namespace "team""#.to_owned(),
        format!(r#"{WEBHOOK} User "jo" cannot set spec.size in the namespace "team""#),
        format!(r#"{WEBHOOK} User "jo" cannot update spec.size in the namespace "team""#),
        format!(r#"{WEBHOOK} [frozen] user "jo" cannot delete widgets at the cluster scope"#),
        format!(r#"{WEBHOOK} pods is forbidden: User "jo" cannot use gpus in project "team""#),
        format!(r#"{WEBHOOK} User "jo" cannot set path "/spec/size""#),
        format!(r#"{policy} User "jo" cannot create pods in the namespace "team""#),
    ] {
        assert_eq!(denials(&log), [""; 0], "{log}");
    }
}

#[test]
fn a_denial_that_a_webhook_passes_on_is_one() {
    assert_eq!(
        denials(&format!("{WEBHOOK} {MESSAGE}")),
        ["get pods/log web-0 team"]
    );
    let old = r#"pods "web" is forbidden: User "jo" cannot get pods in the namespace "team""#;
    assert_eq!(denials(&format!("{WEBHOOK} {old}")), ["get pods web team"]);
}

#[test]
fn a_denial_that_openshift_repeats_is_read_once() {
    let first = r#"pods "web" is forbidden: User "jo" cannot get pods in the namespace "team""#;
    let repeat = r#"User "jo" cannot get pods in project "team""#;
    let once = ["get pods web team"];
    assert_eq!(denials(&format!("{first}: {repeat}")), once);
    assert_eq!(denials(&format!("{first}.: {repeat:?}")), once);
    // On a line of its own it is about another request.
    assert_eq!(
        denials(&format!("{first}\n{repeat}")),
        ["get pods web team", "get pods  team"]
    );
}

/// A log in which `count` different pods are refused.
fn refused_pods(count: usize) -> String {
    (0..count)
        .map(|index| MESSAGE.replace("web-0", &format!("web-{index}")))
        .join("\n")
}

#[test]
fn denials_exactly_at_the_limit_are_all_kept() {
    let found = read(format!("{}\n{MESSAGE}", refused_pods(DENIALS)));
    assert!(!found.truncated);
    assert_eq!(found.denials.len(), DENIALS);
    assert_eq!(found.denials.last().unwrap().name, "web-9999");
}

#[test]
fn past_the_limit_names_are_dropped_to_keep_other_permissions() {
    let other = MESSAGE.replace("cannot get", "cannot delete");
    let found = read(format!("{}\n{other}", refused_pods(DENIALS)));
    assert!(found.truncated);
    let unnamed: Vec<_> = found.denials[DENIALS / 2..]
        .iter()
        .map(|denial| (denial.verb.as_str(), denial.name.as_str()))
        .collect();
    assert_eq!(unnamed, [("get", ""), ("delete", "")]);
}

#[test]
fn one_rule_is_truncated_only_past_the_limit() {
    for (resources, is_truncated) in [(100, false), (101, true)] {
        let resources = (0..resources).map(|index| format!("r{index}")).join(" ");
        let verbs = (0..DENIALS / 100)
            .map(|index| format!("v{index}"))
            .join(" ");
        let found = read(format!(
            "user \"jo\" is attempting to grant RBAC permissions not currently held:\n\
             {{Resources:[{resources}], Verbs:[{verbs}]}}"
        ));
        assert_eq!(found.denials.len(), DENIALS);
        assert_eq!(found.truncated, is_truncated);
    }
}

/// The text of a log, or the message that refuses it.
fn text_of(log: &[u8]) -> Result<Vec<u8>, String> {
    let mut text = Vec::new();
    text_only(log)
        .and_then(|mut reader| reader.read_to_end(&mut text))
        .map_err(|error| error.to_string())?;
    Ok(text)
}

fn utf_16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn binary_data_is_refused() {
    let every_byte: Vec<u8> = (0..=u8::MAX).collect();
    let long_text = "all is well\n".repeat(500_000);
    for log in [
        every_byte.clone(),
        vec![0; 200_000],
        utf_16(MESSAGE),
        b"\x7fELF\x02\x01\x01\0\0\0".to_vec(),
        [long_text.as_bytes(), &every_byte.repeat(512)].concat(),
    ] {
        assert!(text_of(&log).unwrap_err().contains("binary data"));
    }
}

#[test]
fn text_with_some_odd_bytes_is_passed_on_whole() {
    for log in [
        Vec::new(),
        b"ok\0\n".to_vec(),
        [b"\xff\x01 caf\xe9\0 ", MESSAGE.as_bytes()].concat(),
        [&vec![0; 200_000], MESSAGE.as_bytes()].concat(),
        "\x1b[1m\x08\x08\r\t日本語\n".repeat(10_000).into_bytes(),
    ] {
        assert!(text_of(&log) == Ok(log));
    }
}

#[test]
fn utf_16_with_a_byte_order_mark_is_decoded() {
    let log = utf_16(&format!("\u{feff}{MESSAGE}"));
    assert_eq!(text_of(&log), Ok(MESSAGE.into()));
}
