#!/usr/bin/env python3
"""Compares olmscan with a real kube-apiserver, on a corpus's CRDs and deployments and on damaged copies of them.

usage: check_admission.py OLMSCAN ETCD KUBE_APISERVER OPERATORS_FOLDER

It takes the last bundle of each package, by name, and prints each disagreement. It exits 1 if olmscan refuses
an object that the server accepts.
"""

import copy
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import apiserver

import yaml

Object = dict[str, Any]

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
CRD_RULES = "crd-invalid,crd-api-approval-missing,crd-preserve-unknown-fields,crd-metadata-invalid"
# Larger CRDs are checked as they are, and not damaged, to save time.
LARGEST_DAMAGED = 30_000
DAMAGED_COPIES = 2

# Each is merged into a field's schema, where None removes a keyword. Many are harmless in some fields.
SCHEMA_DAMAGE: list[Object] = [
    {"type": None}, {"type": "int"}, {"type": "array"}, {"type": "object"}, {"type": "string"}, {"items": None},
    {"default": "text"}, {"default": 1}, {"default": 1.5}, {"default": True}, {"default": {}}, {"default": []},
    {"default": {"other": 1}}, {"default": ["text"]}, {"default": "b", "enum": ["a"]}, {"default": 5, "maximum": 4},
    {"default": "b", "pattern": "^a"}, {"default": "", "minLength": 1}, {"pattern": "^(?!a)"}, {"pattern": "(a"},
    {"pattern": "^[\\w-.]+$"}, {"pattern": "a{2000}"}, {"pattern": "(a)\\1"}, {"additionalProperties": False},
    {"additionalProperties": True}, {"additionalProperties": {"type": "string"}}, {"uniqueItems": True},
    {"$ref": "#/a"}, {"required": True}, {"nullable": True}, {"minimum": "1"}, {"description": "Text."},
    {"oneOf": [{"type": "string"}]}, {"anyOf": [{"required": ["a"]}]}, {"not": {"description": "Text."}},
    {"allOf": [{"properties": {"a": {"minLength": 1}}}]}, {"anyOf": [{"type": "integer"}, {"type": "string"}]},
    {"x-kubernetes-list-type": "set"}, {"x-kubernetes-list-type": "map"}, {"x-kubernetes-list-type": "atomic"},
    {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}, {"x-kubernetes-map-type": "atomic"},
    {"x-kubernetes-preserve-unknown-fields": False}, {"x-kubernetes-preserve-unknown-fields": True},
    {"x-kubernetes-embedded-resource": True}, {"x-kubernetes-int-or-string": True},
]  # fmt: skip

POD_DAMAGE: list[Object] = [
    {"hostNetwork": True}, {"hostPID": True}, {"hostIPC": True}, {"hostUsers": False},
    *({"securityContext": setting} for setting in (
        {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}, {"runAsUser": 0}, {"runAsNonRoot": False},
        {"seccompProfile": {"type": "Unconfined"}}, {"appArmorProfile": {"type": "Unconfined"}},
        {"seLinuxOptions": {"type": "spc_t"}}, {"seLinuxOptions": {"type": "container_t"}},
        {"sysctls": [{"name": "kernel.msgmax", "value": "1"}]}, {"sysctls": [{"name": "net.ipv4.tcp_rmem", "value": "1"}]},
    )),
]  # fmt: skip

CONTAINER_DAMAGE: list[Object] = [
    {"ports": [{"containerPort": 81, "hostPort": 81}]}, {"livenessProbe": {"tcpSocket": {"host": "a", "port": 81}}},
    *({"securityContext": setting} for setting in (
        {"privileged": True}, {"capabilities": {"add": ["NET_RAW"]}}, {"capabilities": {"add": ["CHOWN"]}},
        {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}},
        {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["all"]}},
    )),
]  # fmt: skip


class Loader(yaml.CSafeLoader):
    """Keeps dates and `=` as text, as Kubernetes does."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: node.value)


def documents(operators: Path) -> Iterator[Object]:
    for package in sorted(operators.iterdir()):
        for manifests in sorted(package.glob("*/manifests"))[-1:]:
            for path in sorted(manifests.glob("*.y*ml")):
                try:
                    found = list(yaml.load_all(path.read_bytes(), Loader))
                except yaml.YAMLError:
                    continue
                yield from (document for document in found if isinstance(document, dict))


def fields(schema: Object) -> Iterator[Object]:
    yield schema
    for child in [*schema.get("properties", {}).values(), schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(child, dict):
            yield from fields(child)


def damaged_crd(crd: Object, chance: random.Random) -> Object:
    crd = copy.deepcopy(crd)
    field = chance.choice(list(fields(chance.choice(crd["spec"]["versions"])["schema"]["openAPIV3Schema"])))
    for keyword, value in chance.choice(SCHEMA_DAMAGE).items():
        field.pop(keyword, None)
        if value is not None:
            field[keyword] = value
    return crd


def damaged_pod(pod: Object, chance: random.Random) -> Object:
    pod = copy.deepcopy(pod)
    if chance.random() < 0.5:
        pod["spec"] |= chance.choice(POD_DAMAGE)
    else:
        chance.choice(pod["spec"]["containers"]).update(chance.choice(CONTAINER_DAMAGE))
    return pod


def pods_of(csv: Object) -> Iterator[Object]:
    for deployment in csv["spec"]["install"]["spec"].get("deployments") or []:
        template = deployment["spec"]["template"]
        metadata = {"name": "pod", "annotations": template.get("metadata", {}).get("annotations") or {}}
        yield {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def our_refusals(olmscan: str, objects: list[Object], *flags: str) -> list[str]:
    """For each object, the message of an error that olmscan gives for it; empty if it gives none."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{at}.json" for at in range(len(objects))]
        for name, one in zip(names, objects):
            Path(folder, name).write_text(json.dumps(one, indent=1, ensure_ascii=False))
        command = [olmscan, "check", "--format=json", *flags, *names]
        report = json.loads(subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout)
    assert not report["failures"], report["failures"][0]
    errors = {one["source"]: one["message"] for one in report["findings"] if one["severity"] == "error"}
    return [errors.get(name, "") for name in names]


def compare(title: str, ours: list[str], theirs: list[str | None]) -> bool:
    """An answer of None is left out: the server refused the object for some other reason."""
    counts: Counter[str] = Counter()
    for our, their in zip(ours, theirs):
        if their is None:
            counts["left out"] += 1
        elif bool(our) == bool(their):
            counts["both refuse" if our else "both accept"] += 1
        else:
            counts["only olmscan refuses" if our else "only the server refuses"] += 1
            print(f"  {'olmscan' if our else 'server'}: {(our or their)[:400]}")
    print(f"{title}: {dict(sorted(counts.items()))}")
    return "only olmscan refuses" not in counts


def main(olmscan: str, etcd: str, server: str, operators: str) -> bool:
    olmscan = str(Path(olmscan).resolve())
    chance = random.Random(0)
    found = list(documents(Path(operators)))
    crds = [one for one in found if one.get("apiVersion") == "apiextensions.k8s.io/v1"]
    small = [crd for crd in crds if len(json.dumps(crd)) <= LARGEST_DAMAGED]
    pods = [pod for one in found if one.get("kind") == "ClusterServiceVersion" for pod in pods_of(one)]
    agreements = []
    with apiserver.running(server, etcd) as api:
        for title, objects in [
            ("CRDs", crds),
            ("damaged CRDs", [damaged_crd(crd, chance) for crd in small * DAMAGED_COPIES]),
        ]:
            ours = our_refusals(olmscan, objects, f"--select={CRD_RULES}")
            agreements.append(compare(title, ours, [api.refusal(CRDS, crd) for crd in objects]))

        version = api.get("/version")["gitVersion"]
        for level in ("baseline", "restricted"):
            labels = {"pod-security.kubernetes.io/enforce": level}
            api.send("/api/v1/namespaces", {"metadata": {"name": level, "labels": labels}})
            for title, objects in [
                ("pods", pods),
                ("damaged pods", [damaged_pod(pod, chance) for pod in pods * DAMAGED_COPIES]),
            ]:
                flags = ["--select=pod-security-violated", f"--pod-security={level}", f"--kube-version={version}"]
                reasons = [api.refusal(f"/api/v1/namespaces/{level}/pods", pod) for pod in objects]
                theirs = [reason if not reason or "violates PodSecurity" in reason else None for reason in reasons]
                agreements.append(compare(f"{title}, {level}", our_refusals(olmscan, objects, *flags), theirs))
    return all(agreements)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    sys.exit(0 if main(*sys.argv[1:]) else 1)
