#!/usr/bin/env python3
"""Compares olmscan with answers recorded from a real OLM and kube-apiserver.

usage: check_oracle.py OLMSCAN ORACLE CORPUS

ORACLE holds bundles.jsonl, access.jsonl, edge-access.jsonl, escalation.jsonl and denials.jsonl.
CORPUS is a checkout of community-operators-prod.
"""

import itertools
import json
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# What made these installs fail is not in the recorded input.
NOT_REPRODUCIBLE = {"synthetic/unsupported-kind", "synthetic/unserved-kind", "synthetic/csv-applied-by-hand"}


def records(path: Path) -> list[Record]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_bundle(recorded: Record, folder: Path) -> None:
    deployments = [
        {"name": d["name"], "spec": {"template": {"spec": {"serviceAccountName": d["service_account"]}}}}
        for d in recorded["deployments"]
    ]
    strategy = {"permissions": recorded["permissions"], "clusterPermissions": recorded["cluster_permissions"]}
    spec = {
        "installModes": [{"type": mode, "supported": True} for mode in recorded["install_modes"]],
        "install": {"spec": strategy | {"deployments": deployments}},
        "webhookdefinitions": [{"deploymentName": name} for name in recorded["webhook_deployments"]],
        "apiservicedefinitions": {"owned": [{"deploymentName": name} for name in recorded["apiservice_deployments"]]},
    }
    csv = {"kind": "ClusterServiceVersion", "metadata": {"name": recorded["csv_name"]}, "spec": spec}
    (folder / "manifests").mkdir(parents=True)
    for number, manifest in enumerate([csv, *recorded["manifests"]]):
        (folder / "manifests" / f"{number}.json").write_text(json.dumps(manifest))


def agrees(olmscan: str, bundle: Path, install: Record, probe: Record) -> bool:
    resource = ".".join(filter(None, [probe["resource"], probe["group"]]))
    command = [olmscan, "can-i", probe["verb"], "/".join(filter(None, [resource, probe["name"]])), f"--in={bundle}"]
    # The answers were recorded on plain Kubernetes.
    command.append("--platform=kubernetes")
    command += [f"--as={install['service_account']}", f"--mode={install['mode']}"]
    command += [f"--install-namespace={install['install_namespace']}", f"--subresource={probe['subresource']}"]
    command += [f"--target-namespace={name}" for name in install["target_namespaces"]]
    command += [f"--namespace={probe['namespace']}" if probe["namespace"] else "-A"]
    is_right = subprocess.run(command, capture_output=True, check=False).returncode == (0 if probe["allowed"] else 1)
    if not is_right:
        print("differs:", *command[1:])
    return is_right


def check_access(olmscan: str, installs: list[Record], real: Path, made: Path) -> list[bool]:
    with ThreadPoolExecutor(4) as pool:
        answers = [
            pool.submit(agrees, olmscan, (made if "synthetic/" in i["bundle"] else real) / i["bundle"], i, probe)
            for i in installs
            for probe in i["probes"]
            if i["bundle"] not in NOT_REPRODUCIBLE and not probe.get("timing_dependent")
        ]
    return [answer.result() for answer in answers]


def run_json(*command: str, stdin: str = "") -> Any:
    return json.loads(subprocess.run(command, input=stdin, capture_output=True, text=True, check=False).stdout)


def rbac_object(kind: str, name: str, namespace: str, **fields: Any) -> Record:
    metadata = {"name": name} if kind.startswith("Cluster") else {"name": name, "namespace": namespace}
    return {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": kind, "metadata": metadata} | fields


def check_creation(olmscan: str, case: Record, scratch: Path) -> bool:
    holder, made = case["holder"], case["creates"]
    home = holder["namespace"]
    account = {"kind": "ServiceAccount", "name": case["id"], "namespace": home}
    target = [rbac_object("ServiceAccount", case["id"], home, apiVersion="v1")]
    for kind, rules in (("ClusterRole", holder["cluster_rules"]), ("Role", holder["namespace_rules"])):
        target.append(rbac_object(kind, "held", home, rules=rules))
        target.append(rbac_object(f"{kind}Binding", "held", home, roleRef={"kind": kind, "name": "held"}, subjects=[account]))
    fields = {"rules": made["rules"], "aggregationRule": made.get("aggregation_rule")}
    if role := made.get("role_ref"):
        fields = {"roleRef": role}
        if role["exists"]:
            target.append(rbac_object(role["kind"], role["name"], made["namespace"], rules=made["rules"]))
    created = scratch / "created.json"
    created.write_text(json.dumps(rbac_object(made["kind"], made["name"], made["namespace"], **fields)))
    command = ["check", "-", f"--creates={created}", f"--as={case['id']}", "--select=escalation-denied", "--format=json"]
    report = run_json(olmscan, *command, stdin="\n".join(map(json.dumps, target)))
    said = [finding["effect"] for finding in report["findings"]]
    # A validation message quotes the value, where a finding points at it.
    is_right = len(said) == 1 if case["reason"] == "invalid" else said == ([] if case["allowed"] else [case["message"]])
    if not is_right or report["failures"]:
        print("differs:", case["id"], said, repr(case["message"]), report["failures"])
    return is_right and not report["failures"]


def check_denial(olmscan: str, case: Record) -> bool:
    found, expected = run_json(olmscan, "explain", "--format=json", stdin=case["message"]), case["expected"]
    read = {(d["user"], d["verb"], d["group"], d["resource"], d["name"], d["namespace"]) for d in found["denials"]}
    user, kind = expected.get("user"), expected["type"]
    wanted = set()
    if kind == "resource":
        resource = "/".join(filter(None, [expected["resource"], expected["subresource"]]))
        wanted = {(user, expected["verb"], expected["group"], resource, expected["name"], expected["namespace"])}
    elif kind == "non_resource":
        wanted = {(user, expected["verb"], "", expected["path"], "", "")}
    for rule in expected.get("missing", []):
        lists = rule.get("apiGroups", [""]), rule.get("resources") or rule["nonResourceURLs"], rule.get("resourceNames", [""])
        wanted |= {(user, *parts, "") for parts in itertools.product(rule["verbs"], *lists)}
    is_right = read == wanted and [hint["kind"] for hint in found["hints"]] == ([] if wanted else [kind])
    if not is_right:
        print("differs:", case["id"], read, wanted)
    return is_right


def main(olmscan: str, oracle: Path, corpus: Path) -> int:
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for recorded in records(oracle / "bundles.jsonl"):
            write_bundle(recorded, Path(scratch, recorded["bundle"]))
        for name in ("access.jsonl", "edge-access.jsonl"):
            results[name] = check_access(olmscan, records(oracle / name), corpus / "operators", Path(scratch))
        creations = [case for case in records(oracle / "escalation.jsonl") if case["via"] == "create"]
        results["escalation.jsonl"] = [check_creation(olmscan, case, Path(scratch)) for case in creations]
    results["denials.jsonl"] = [check_denial(olmscan, case) for case in records(oracle / "denials.jsonl")]
    for name, answers in results.items():
        print(f"{name}: {sum(answers)} of {len(answers)} agree")
    return 0 if all(all(answers) for answers in results.values()) else 1


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
