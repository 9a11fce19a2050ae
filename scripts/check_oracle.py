#!/usr/bin/env python3
"""Compares olmscan with answers recorded from a real OLM and kube-apiserver.

usage: check_oracle.py OLMSCAN ORACLE CORPUS

ORACLE holds bundles.jsonl, access.jsonl and edge-access.jsonl. CORPUS is a checkout of community-operators-prod.
"""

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


def main(olmscan: str, oracle: Path, corpus: Path) -> int:
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for recorded in records(oracle / "bundles.jsonl"):
            write_bundle(recorded, Path(scratch, recorded["bundle"]))
        for name in ("access.jsonl", "edge-access.jsonl"):
            results[name] = check_access(olmscan, records(oracle / name), corpus / "operators", Path(scratch))
    for name, answers in results.items():
        print(f"{name}: {sum(answers)} of {len(answers)} agree")
    return 0 if all(all(answers) for answers in results.values()) else 1


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])))
