//! What can be tried, and where its programs come from.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::{Demo, QUICK, said};
use crate::support::operators::{layer, program, publish, runs, turn};
use crate::support::registry::{OCI, tar};
use crate::support::{Output, TRIAL, fixture_file, project};

fn on_path(name: &str) -> PathBuf {
    let folders = std::env::var_os("PATH").unwrap();
    let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(name));
    paths.find(|path| path.is_file()).unwrap()
}

#[test]
fn an_image_with_an_interpreter_and_shared_libraries_runs() {
    let root = std::env::var_os("KOPF_ROOT").expect("scripts/test sets KOPF_ROOT");
    let root = Path::new(&root);
    let python = root.join("bin/python3");
    let (libraries, handlers) = (
        root.join("lib"),
        project("tests/operators/kopf/handlers.py"),
    );
    let mut entries = vec![
        ("usr/local/bin/python3", python.as_path()),
        ("usr/local/lib", &libraries),
        ("app/handlers.py", &handlers),
    ];
    let linked = Command::new("ldd").arg(&python).output().unwrap().stdout;
    let linked = String::from_utf8(linked).unwrap();
    let of_system = linked
        .split_whitespace()
        .filter(|word| word.starts_with("/lib"));
    let of_system: Vec<_> = of_system.map(PathBuf::from).collect();
    // Extension modules need this one too.
    let clock = of_system[0].with_file_name("librt.so.1");
    for library in of_system.iter().chain([&clock]) {
        entries.push((&library.to_str().unwrap()[1..], library));
    }
    let mut config = runs(&[
        "python3",
        "-m",
        "kopf",
        "run",
        "--standalone",
        "handlers.py",
    ]);
    config["config"]["WorkingDir"] = "/app".into();
    config["config"]["Env"] = json!(["USER=operator"]);
    let mut demo = Demo::widgets();
    demo.registry = publish(&demo.files, &config, layer(&entries));
    demo.edit("[--leader-elect]", "[--all-namespaces]");
    demo.edit("[get, list, watch, update]", "[list, watch, patch]");
    demo.grant_across_cluster(
        "{apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}",
    );
    demo.cut("configmaps");

    let output = demo.trial("--mode all --budget 0");

    let expected = "error permission-denied: the account `demo` was refused create on configmaps \
                    when Widget `sample` was created";
    assert_eq!(said(&output), [expected], "{output:?}");
}

const CHART: &str = "\
{apiVersion: v1, kind: ServiceAccount, metadata: {name: demo}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: demo}
rules: [{apiGroups: [apps, demo.example.com], resources: ['*'], verbs: ['*']}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: demo}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: demo}
subjects: [{kind: ServiceAccount, name: demo, namespace: '{{ .Release.Namespace }}'}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: demo}
spec:
  selector: {matchLabels: {app: demo}}
  template:
    metadata: {labels: {app: demo}}
    spec:
      serviceAccountName: demo
      containers: [{name: manager, image: 'registry.example/demo/operator:v1.0.0'}]
";

#[test]
fn a_chart_with_no_example_is_tried_with_a_made_up_one_and_a_saved_image() {
    let demo = Demo::widgets();
    let files = &demo.files;
    files.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: demo, version: 1.0.0}",
    );
    files.write("chart/templates/all.yaml", CHART);
    files.write(
        "chart/crds/a.yaml",
        fixture_file(TRIAL, "manifests/widgets.yaml", ""),
    );
    let listing = json!([{"Config": "config.json", "Layers": ["layer.tar"]}]);
    let saved = tar(&[
        ("manifest.json", listing.to_string().into_bytes()),
        ("config.json", runs(&["/saved"]).to_string().into_bytes()),
        ("layer.tar", layer(&[("saved", &program("widgets"))])),
    ]);
    files.write("saved.tar", saved);

    let image = "--image registry.example/demo/operator=saved.tar --offline";
    let output = files.run(&format!("trial chart {image} --budget 0 --format json"));

    let expected = "error permission-denied: the account `demo` was refused create on services \
                    when Widget `example` was created";
    assert_eq!(said(&output), [expected], "{output:?}");
    assert!(output.each("help")[0].starts_with("add this to the ClusterRole `demo`"));
    assert_eq!(output.json()["trials"][0]["mode"], json!(null));
}

/// The chart's objects for the namespace `home`, with the grant that the stock example needs.
fn plain_manifests() -> String {
    let rendered = CHART.replace("{{ .Release.Namespace }}", "home");
    rendered.replace("[apps,", "['', apps,")
}

#[test]
fn a_workload_that_two_files_define_is_run_once() {
    let demo = Demo::widgets();
    let manifests = plain_manifests();
    demo.files.write("plain/all-in-one.yaml", &manifests);
    demo.files.write("plain/parts.yaml", &manifests);
    let crd = fixture_file(TRIAL, "manifests/widgets.yaml", "");
    demo.files.write("plain/crd.yaml", crd);

    let output = demo
        .files
        .run("trial plain --namespace home --budget 0 --format json");

    assert_eq!((output.code, said(&output)), (0, vec![]), "{output:?}");
}

#[test]
fn an_operator_that_ships_no_crd_gets_the_whole_exercise() {
    let demo = Demo::widgets();
    demo.files.write("plain/all.yaml", plain_manifests());
    let crd = fixture_file(TRIAL, "manifests/widgets.yaml", "");
    demo.files.write("work/crd.yaml", crd);
    let never = "type: boolean\n                x-kubernetes-validations: [{rule: '!self'}]";
    demo.files.edit("work/crd.yaml", "type: boolean", never);
    let widget = "{apiVersion: demo.example.com/v1, kind: Widget, metadata: {name: given}}";
    demo.files.write("work/widget.yaml", widget);

    let output = demo
        .files
        .run("trial plain --namespace home --resources work --format json");

    let trial = &output.json()["trials"][0];
    assert_eq!(trial["reconciled"], json!(["Widget `given`"]), "{output:?}");
    assert_eq!(trial["variations_tried"], 2);
    assert_eq!(trial["variations_refused"], 1);
    let mut requests = trial["requests"].as_array().unwrap().iter();
    assert!(requests.any(|one| one["verb"] == "delete" && one["resource"] == "deployments"));
    let expected = "error permission-denied: the account `demo` was refused create on \
                    roles.rbac.authorization.k8s.io when Widget `given` had `spec.colour` set to `green`";
    assert_eq!(said(&output), [expected]);
}

#[test]
fn init_containers_fill_volumes_and_secrets_stay_out_of_the_logs() {
    let tries = [
        "read /shared/made",
        "read /login/password",
        "write /login/password",
        "write /a",
    ];
    let demo = Demo::intruder(&tries.map(String::from));
    let pod = "volumes: [{name: shared, emptyDir: {}}, {name: login, secret: {secretName: login}}]
              initContainers:
              - name: first
                image: registry.example/demo/operator:v1.0.0
                args: [write, /work/made, read, $(PASSWORD)]
                env: [{name: PASSWORD, valueFrom: {secretKeyRef: {name: login, key: password}}}]
                volumeMounts: [{name: shared, mountPath: /work}]
              containers:
              - name: manager
                securityContext: {readOnlyRootFilesystem: true}
                volumeMounts: [{name: shared, mountPath: /shared}, {name: login, mountPath: /login}]";
    demo.edit("containers:\n              - name: manager", pod);
    let secret = "{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: open-sesame}}";
    demo.files.write("login.yaml", secret);

    // The pod is not in the target namespace, and must get the Secret even so.
    let output = demo.trial("--mode single --budget 0 --resources login.yaml --keep kept");

    let log = demo.log("SingleNamespace");
    let results = tries.map(|attempt| super::result(&log, attempt) == "yes");
    assert_eq!(results, [true, true, false, false], "{log}");
    assert!(log.contains("[first] read ***: no"), "{log}");
    assert!(!(log + &output.stdout).contains("open-sesame"));
}

#[test]
fn a_build_of_the_users_own_runs_with_and_without_the_sandbox() {
    let demo = Demo::widgets();
    demo.files.link("manager", program("widgets"));
    for flag in ["", "--no-sandbox"] {
        let output = demo.trial(&format!("{QUICK} --offline --binary manager {flag}"));
        assert_eq!((output.code, said(&output)), (0, vec![]), "{output:?}");
    }
    demo.trial("--no-sandbox").assert_failed_with("--binary");
}

/// With nothing on PATH but these programs.
fn trial_with_only(demo: &Demo, programs: &[&str]) -> Output {
    fs::create_dir(demo.files.path("bin")).unwrap();
    for name in programs {
        demo.files.link(&format!("bin/{name}"), on_path(name));
    }
    let _turn = turn();
    let mut command = demo.files.command(&format!("trial demo {QUICK}"));
    Output::of(command.env("PATH", demo.files.path("bin")), "")
}

#[test]
fn the_control_plane_is_pulled_where_it_is_not_installed() {
    let demo = Demo::widgets();
    for (name, tag) in [("kube-apiserver", "v1.34.3"), ("etcd", "3.6.5-0")] {
        let layer = layer(&[(&format!("usr/local/bin/{name}"), &on_path(name))]);
        let image = format!("{name}:{tag}");
        demo.registry.push_as(&image, OCI, &runs(&[name]), &[layer]);
    }
    let mirror = format!("{{ \"registry.k8s.io\" = {:?},", demo.registry.host);
    demo.files.edit("olmscan.toml", "{", &mirror);

    let output = trial_with_only(&demo, &["bwrap"]);

    assert!(
        output.code == 0 && output.stdout.contains("OwnNamespace passed"),
        "{output:?}"
    );
}

#[test]
fn what_cannot_be_tried_says_what_to_do() {
    let demo = Demo::widgets();
    trial_with_only(&demo, &["etcd"]).assert_failed_with("pass --binary with --no-sandbox");
    demo.trial("--image a.example/b=c.tar")
        .assert_failed_with("--image names a.example/b");
    demo.files.write("broken.yaml", "kind: [");
    demo.trial("--resources broken.yaml")
        .assert_failed_with("broken.yaml");

    let mut foreign = runs(&["/manager"]);
    foreign["architecture"] = "riscv64".into();
    demo.registry
        .push_as("demo/operator:v1.0.0", OCI, &foreign, &[]);
    demo.trial("")
        .assert_failed_with("it is built for linux/riscv64");
}
