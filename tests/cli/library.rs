//! The whole pipeline, through the library's public items.

use olmscan::{Scan, Severity};

use crate::support::{CSV, base, stale_package};

#[test]
fn a_config_a_baseline_a_base_commit_and_fixes_all_apply() {
    let sandbox = stale_package();
    let scan = Scan::new([sandbox.path("demo").display().to_string()]);
    assert_eq!(
        scan.run()
            .write_baseline(sandbox.path("known.json"))
            .unwrap(),
        2
    );
    sandbox.commit();
    sandbox.stale_bundle("demo", "1.3.0");
    assert_eq!(
        scan.clone()
            .baseline(sandbox.path("known.json"))
            .run()
            .count(Severity::Error),
        1
    );
    assert_eq!(scan.clone().since("main").run().count(Severity::Error), 1);

    let config = "targets = ['demo']\nbaseline = 'known.json'\n[rules]\nstale-image = 'warning'\n";
    sandbox.write("olmscan.toml", config);
    assert_eq!(
        scan.run().count(Severity::Error),
        3,
        "a config is read only on request"
    );
    let configured = Scan::new([""; 0]).config(sandbox.path("olmscan.toml"));
    assert_eq!(configured.run().count(Severity::Warning), 1);
    assert_eq!(configured.fix().run().findings.len(), 0);
    assert_eq!(
        sandbox.read(&format!("demo/1.3.0/{CSV}")),
        base(CSV, "1.3.0")
    );

    let failures = scan.config(sandbox.path("absent.toml")).run().failures;
    assert!(failures[0].message.contains("absent.toml"));
}
