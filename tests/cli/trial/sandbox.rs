//! The sandbox holds, against files and ports that these tests set up.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use super::{Demo, QUICK, result};
use crate::support::operators::turn;
use crate::support::{Output, Sandbox};

/// A folder that anyone may use, so that only the sandbox stands in the way.
fn open_folder() -> Sandbox {
    let folder = Sandbox::new();
    fs::set_permissions(folder.path(""), fs::Permissions::from_mode(0o777)).unwrap();
    folder
}

#[test]
fn the_operator_reaches_the_api_server_and_nothing_else() {
    let host = open_folder();
    host.write("secret", "of the host");
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let folder = host.path("").display().to_string();
    let barred = [
        format!("read {folder}secret"),
        format!("read /proc/1/root{folder}secret"),
        format!("write {folder}planted"),
        format!("dial {address}"),
        // The trial's own etcd, which listens here in the control plane's jail.
        "dial 127.0.0.1:2379".to_owned(),
        "find of-olmscan-alone".to_owned(),
        "find tokens.csv".to_owned(),
        "get /api/v1/secrets".to_owned(),
        "fill /big".to_owned(),
        "fill /dev/big".to_owned(),
        "fill /dev/shm/big".to_owned(),
        "spawn /manager".to_owned(),
        format!("hook {address}"),
    ];
    let open = ["get /version", "write /own", "find QUIRK=none"].map(String::from);
    let demo = Demo::intruder(&[&barred[..], &open, &["linger now".to_owned()]].concat());
    demo.grant_across_cluster(
        "{apiGroups: ['', admissionregistration.k8s.io], verbs: [create],
          resources: [secrets, validatingwebhookconfigurations]}",
    );

    let _turn = turn();
    let mut command = demo
        .files
        .command(&format!("trial demo {QUICK} --keep kept"));
    Output::of(command.env("PRIVATE", "of-olmscan-alone"), "");

    let log = demo.log("OwnNamespace");
    for attempt in &barred {
        assert!(result(&log, attempt).starts_with("no: "), "{log}");
    }
    for attempt in &open {
        assert_eq!(result(&log, attempt), "yes", "{log}");
    }
    assert!(result(&log, "spawn /manager").ends_with("temporarily unavailable"));
    // The webhook was registered, and the server could not call it.
    assert_eq!(result(&log, &format!("hook {address}")), "no: status 500");
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!host.path("planted").exists());
}

#[test]
fn memory_is_bounded() {
    let output = Demo::intruder(&["grow now".to_owned()]).trial(QUICK);
    output.assert_failed_with("the memory in use is over the limit of 2048 MiB");
}

/// The command lines that name the run's folder, or that are the intruder's.
fn processes(temporary: &Path) -> Vec<String> {
    let entries = fs::read_dir("/proc").unwrap().flatten();
    let commands = entries.flat_map(|entry| fs::read_to_string(entry.path().join("cmdline")));
    let mark = temporary.to_str().unwrap();
    commands.filter(|command| command.contains(mark)).collect()
}

#[track_caller]
fn wait_until(is_met: impl Fn() -> bool) {
    for _ in 0..1200 {
        if is_met() {
            return;
        }
        thread::sleep(Duration::from_millis(100));
    }
    panic!("it never came about");
}

#[test]
fn nothing_outlasts_an_interrupt_and_no_file_outlasts_the_run_after_a_kill() {
    let temporary = open_folder();
    let temporary = temporary.path("");
    let demo = Demo::intruder(&[format!("linger {}", temporary.display())]);
    let files = || fs::read_dir(&temporary).unwrap().count();
    let _turn = turn();
    for (signal, files_left) in [("-KILL", 1), ("-INT", 0)] {
        let mut command = demo.files.command(&format!("trial demo {QUICK}"));
        command.env("TMPDIR", &temporary).stdout(Stdio::null());
        let mut olmscan = command.spawn().unwrap();
        wait_until(|| {
            processes(&temporary)
                .iter()
                .any(|one| one.starts_with("/manager"))
        });

        let mut kill = Command::new("sh");
        kill.args(["-c", &format!("kill {signal} {}", olmscan.id())]);
        assert!(kill.status().unwrap().success());
        olmscan.wait().unwrap();

        wait_until(|| processes(&temporary).is_empty());
        assert_eq!(files(), files_left, "{signal}");
    }
}
