#!/usr/bin/env python3
"""Prints src/data/resources.tsv.

usage: resources.py KUBERNETES_API_GIT OPENSHIFT_API_GIT OPERATOR_API_GIT ETCD KUBE_APISERVER...

The first three are clones of kubernetes/api, openshift/api and operator-framework/api, which are only read.
Give the servers oldest first; they must be 1.20 or later.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

import apiserver

Release = tuple[int, int]
Key = tuple[str, str, str]  # group, version, kind

TYPE = re.compile(r"^type (\w+) struct")
# These two groups live outside kubernetes/api, so discovery finds them and their releases are stated here.
ELSEWHERE = {
    ("apiextensions.k8s.io", "v1beta1"): ("1.7", "1.22", "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"),
    ("apiextensions.k8s.io", "v1"): ("1.16", "", "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"),
    ("apiregistration.k8s.io", "v1beta1"): ("1.7", "1.22", "k8s.io/kube-aggregator/pkg/apis/apiregistration"),
    ("apiregistration.k8s.io", "v1"): ("1.10", "", "k8s.io/kube-aggregator/pkg/apis/apiregistration"),
}


@dataclass
class Resource:
    platform: str
    plural: str
    namespaced: bool
    go_package: str
    since: str = ""
    removed: str = ""
    replacement: str = ""
    short_names: list[str] = field(default_factory=list)


def git(repo: str, *arguments: str) -> str:
    return subprocess.run(["git", "-C", repo, *arguments], capture_output=True, text=True, check=False).stdout


def releases(repo: str, first: Release, last: Release) -> list[Release]:
    names = re.findall(r"release-(\d+)\.(\d+)$", git(repo, "for-each-ref", "--format=%(refname)"), re.MULTILINE)
    return sorted(r for r in {(int(major), int(minor)) for major, minor in names} if first <= r <= last)


def plural_of(kind: str) -> str:
    name = kind.lower()
    if name.endswith(("endpoints", "constraints")):
        return name
    if name.endswith("s"):
        return name + "es"
    return name[:-1] + "ies" if re.search("[^aeiou]y$", name) else name + "s"


def client_types(repo: str, ref: str) -> Iterator[tuple[Key, str, str]]:
    """Each type that has a generated client, with its folder and the tags above it."""
    pattern = r'GroupName\s+= "|\+groupName='
    named = git(repo, "grep", "-E", pattern, ref, "--", "*/register.go", "*/doc.go", ":!vendor")
    groups = dict(re.findall(r':(\S+)/\w+\.go:.*?(?:GroupName\s+= "|groupName=)([\w.]*)', named))
    pattern = r"^// ?\+(genclient|kubebuilder:resource|k8s:prerelease)|^type \w+ struct"
    tags = ""
    for line in git(repo, "grep", "-E", pattern, ref, "--", "*/v[0-9]*/*.go", ":!vendor", ":!tools").splitlines():
        _, path, text = line.split(":", 2)
        if not (declared := TYPE.match(text)):
            tags += text + "\n"
            continue
        folder = path.rpartition("/")[0]
        if "+genclient" in tags and "noVerbs" not in tags and folder in groups and "example" not in folder:
            yield (groups[folder], folder.rpartition("/")[2], declared[1]), folder, tags
        tags = ""


def tag(tags: str, pattern: str) -> str:
    found = re.search(pattern, tags)
    return found[1] if found else ""


def from_source(repo: str, platform: str, module: str, known: list[Release]) -> dict[Key, Resource]:
    table: dict[Key, Resource] = {}
    for major, minor in known:
        release, present = f"{major}.{minor}", set()
        for key, folder, tags in client_types(repo, f"release-{release}"):
            present.add(key)
            old = table.get(key)
            table[key] = Resource(
                platform,
                tag(tags, r"kubebuilder:resource:.*path=\"?(\w+)") or plural_of(key[2]),
                "nonNamespaced" not in tags and "scope=Cluster" not in tags,
                f"{module}/{folder}",
                since=old.since if old else release,
                removed=tag(tags, r"gen:removed=([\d.]+)") or scheduled_removal(key[1], tags),
                replacement="/".join(filter(None, tag(tags, r"gen:replacement=(\S+)").split(",")[:2])),
            )
        for key in table.keys() - present:
            planned = table[key].removed
            if not planned or tuple(map(int, planned.split("."))) > (major, minor):
                table[key].removed = release
    return table


def scheduled_removal(version: str, tags: str) -> str:
    """A beta API is deprecated three releases after it arrives, and removed three later."""
    introduced, deprecated = (tag(tags, rf"gen:{name}=1\.(\d+)") for name in ("introduced", "deprecated"))
    if "beta" not in version or not introduced:
        return ""
    return f"1.{int(deprecated or int(introduced) + 3) + 3}"


def add_discovery(table: dict[Key, Resource], api: apiserver.Server) -> None:
    versions = [v["groupVersion"] for group in api.get("/apis")["groups"] for v in group["versions"]]
    for path in ["/api/v1", *(f"/apis/{version}" for version in versions)]:
        listing = api.get(path)
        group, _, version = listing["groupVersion"].rpartition("/")
        for served in listing["resources"]:
            if "/" in served["name"]:
                continue
            key = (group, version, served["kind"])
            if key not in table:
                since, removed, package = ELSEWHERE.get((group, version), ("", "", ""))
                replacement = f"{group}/v1" if removed else ""
                table[key] = Resource("kubernetes", "", True, package and f"{package}/{version}", since, removed, replacement)
            table[key].plural, table[key].namespaced = served["name"], served["namespaced"]
            table[key].short_names = served.get("shortNames", [])


def olm_resources(repo: str) -> dict[Key, Resource]:
    table = {}
    for path in git(repo, "ls-tree", "--name-only", "HEAD", "crds/").split():
        if path.endswith(".yaml"):
            text = git(repo, "show", f"HEAD:{path}")
            group, kind, plural = (tag(text, rf"(?m)^ {{2,4}}{name}: (\S+)") for name in ("group", "kind", "plural"))
            for version in re.findall(r"(?m)^ {4}[- ] name: (v\d\w*)$", text):
                package = f"github.com/operator-framework/api/pkg/operators/{version}"
                table[group, version, kind] = Resource("olm", plural, "scope: Cluster" not in text, package)
    return table


def main(kubernetes: str, openshift: str, operators: str, etcd: str, *servers: str) -> None:
    kube, ocp = releases(kubernetes, (1, 8), (1, 99)), releases(openshift, (4, 1), (4, 22))
    table = from_source(kubernetes, "kubernetes", "k8s.io/api", kube)
    asked = []
    for server in servers:
        with apiserver.running(server, etcd) as api:
            asked.append(api.get("/version")["gitVersion"])
            add_discovery(table, api)
    table = from_source(openshift, "openshift", "github.com/openshift/api", ocp) | olm_resources(operators) | table
    print(f"""\
# Generated by scripts/tables/resources.py from these sources, all Apache-2.0:
#   the discovery of kube-apiserver {", ".join(asked)}: plurals, scopes, short names
#   kubernetes/api, release branches 1.8 to 1.{kube[-1][1]}: kinds, arrivals, removals, replacements
#   openshift/api, release branches 4.1 to 4.22: OpenShift's kinds, by the branches that declare them
#   operator-framework/api {git(operators, "rev-parse", "--short=12", "HEAD").strip()}: OLM's kinds
# `since` is never earlier than the first branch read. `removed` is the first release without the version, or the
# release planned for that.
# group\tversion\tkind\tplural\tscope\tplatform\tsince\tremoved\treplacement\tshort names\tGo package""")
    for key, r in sorted(table.items()):
        scope = "Namespaced" if r.namespaced else "Cluster"
        lifecycle = (r.since, r.removed, r.replacement)
        print(*key, r.plural, scope, r.platform, *lifecycle, ",".join(r.short_names), r.go_package, sep="\t")


if __name__ == "__main__":
    if len(sys.argv) < 6:
        sys.exit(__doc__)
    main(*sys.argv[1:])
