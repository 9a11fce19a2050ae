//! Profiles, and the waivers of a repository's `config.yaml`.

use crate::support::{CSV, Sandbox};

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bundle("operators/demo/1.0.0", "1.0.0");
    sandbox.edit(
        &format!("operators/demo/1.0.0/{CSV}"),
        "  links: [{name: Home, url: \"https://example.com/demo\"}]\n",
        "",
    );
    sandbox
}

#[test]
fn a_repository_chooses_its_own_profile() {
    let sandbox = repository();
    let code = |arguments: &str| {
        sandbox
            .run(&format!("check operators/demo/1.0.0 {arguments}"))
            .code
    };
    assert_eq!(
        (
            code(""),
            code("--profile community"),
            code("--select listing-incomplete")
        ),
        (0, 1, 1)
    );
    sandbox.write("config.yaml", "organization: community-operators\n");
    assert_eq!(
        (
            code(""),
            code("--profile olm-v1"),
            code("--profile none"),
            code("--profile certified")
        ),
        (1, 1, 0, 0)
    );
}

#[test]
fn a_waiver_is_anchored_at_the_start_of_the_package_name() {
    let sandbox = repository();
    for (pattern, suppressed) in [("de", 1), ("^demo$", 1), ("emo", 0)] {
        let tests =
            format!("tests: [{{name: check_required_fields, ignore_operators: ['{pattern}']}}]");
        sandbox.write(
            "config.yaml",
            format!("organization: community-operators\n{tests}\n"),
        );
        let output = sandbox.check("operators/demo/1.0.0");
        assert_eq!(
            (output.code, &output.json()["summary"]["suppressed"]),
            (1 - suppressed, &suppressed.into()),
            "{pattern}"
        );
    }
}
