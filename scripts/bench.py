"""Measures olmscan against md5sum, against itself on ten times the input, and against operator-sdk, and a trial
against the start of the API server. Run scripts/bench."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parent / "tables"))

from apiserver import running

BASE = Path(__file__).parent.parent / "tests/fixtures/base"


class Cost(NamedTuple):
    wall: float
    user: float
    system: float
    mib: float


def measure(*command: str | Path, runs: int = 3, stdin: Path | None = None) -> Cost:
    """The median of each figure."""
    costs = []
    for _ in range(runs):
        with open(stdin or os.devnull) as source:
            start = time.perf_counter()
            child = subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in (0, 1):
            sys.exit(f"{command} exited with {child.returncode}")
        costs.append(Cost(time.perf_counter() - start, usage.ru_utime, usage.ru_stime, usage.ru_maxrss / 1024))
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def write_catalog(root: Path, packages: int, versions: int, rules: int) -> Path:
    templates = {path.relative_to(BASE): path.read_text() for path in BASE.glob("*/*.yaml")}
    grant = "        - {{apiGroups: [other.example.com], resources: [kind{0}s], verbs: [get, list, watch]}}\n"
    grants = "        rules:\n" + "".join(grant.format(number) for number in range(rules))
    for package in range(packages):
        for minor in range(versions):
            edges = f"spec:\n  replaces: demo.v1.{minor - 1}.0\n  version:" if minor else "spec:\n  version:"
            for name, text in templates.items():
                text = text.replace("spec:\n  version:", edges).replace("        rules:\n", grants)
                text = text.replace("    support:", "    olm.skipRange: <VERSION\n    support:")
                path = root / f"demo{package}/1.{minor}.0" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text.replace("VERSION", f"1.{minor}.0").replace("demo", f"demo{package}"))
    return root


def whole_corpus(check: Callable[..., Cost], operators: Path, scratch: Path) -> None:
    listing = scratch / "files"
    listing.write_text("\0".join(str(path) for path in operators.rglob("*") if path.is_file()))
    md5, ours = measure("xargs", "-0", "md5sum", stdin=listing), check(operators)
    print(f"whole corpus: {ours.user / md5.user:.2f} times md5sum's user CPU ({ours.user:.1f} s against {md5.user:.1f} s)")
    print(f"  {ours.wall:.1f} s wall, {(ours.user + ours.system) / ours.wall:.2f} cores busy, {ours.mib:.0f} MiB at the peak")


def one_bundle(check: Callable[..., Cost], operators: Path, scratch: Path) -> None:
    bundles = [path.parent for path in operators.glob("*/*/manifests")]
    bundles.sort(key=lambda bundle: sum(path.stat().st_size for path in bundle.glob("manifests/*")))
    bundle = bundles[len(bundles) // 2]
    versions = sorted(path.parent for path in bundle.parent.glob("*/manifests"))
    for version in (bundle, versions[versions.index(bundle) - 1]):
        shutil.copytree(version, scratch / "pair" / version.name, dirs_exist_ok=True)
    pair, placed = check(scratch / "pair" / bundle.name, runs=15), check(bundle, runs=15)
    print(f"median bundle, {bundle.parent.name} {bundle.name}: {pair.wall * 1000:.1f} ms with one other version")
    print(f"  {placed.wall * 1000:.1f} ms among its package's {len(versions)} versions")
    if shutil.which("operator-sdk"):
        peer = measure("operator-sdk", "bundle", "validate", bundle, "--select-optional", "suite=operatorframework")
        print(f"  operator-sdk takes {peer.wall / pair.wall:.1f} times as long ({peer.wall * 1000:.0f} ms)")


def scaling(check: Callable[..., Cost], scratch: Path) -> None:
    for name, sizes in {
        "packages": [(100, 5, 5), (1000, 5, 5)],
        "versions": [(1, 200, 5), (1, 2000, 5)],
        "rules": [(1, 10, 200), (1, 10, 2000)],
    }.items():
        small, large = (check(write_catalog(scratch / f"{name}{size}", *size)) for size in sizes)
        ratio = (large.user + large.system) / (small.user + small.system)
        print(f"ten times the {name}: {ratio:.1f} times the CPU, {large.mib / small.mib:.1f} times the memory")


def bare_start() -> float:
    """The seconds until kube-apiserver is ready, with nothing of olmscan's around it."""
    start = time.perf_counter()
    with running("kube-apiserver", "etcd"):
        return time.perf_counter() - start


def trial(olmscan: str, operator: str, scratch: Path) -> None:
    bundle = shutil.copytree(BASE.with_name("trial"), scratch / "trial")
    for path in bundle.glob("manifests/*"):
        path.write_text(path.read_text().replace("VERSION", "1.0.0"))
    command: list[str | Path] = [olmscan, "trial", bundle, "--binary", operator, "--offline"]
    bare = statistics.median(bare_start() for _ in range(3))
    for name, flags, modes in [
        ("one mode", ["--mode=own"], 1),
        ("one mode on OpenShift", ["--mode=own", "--platform=openshift"], 1),
        ("each of four modes", [], 4),
    ]:
        seconds = measure(*command, *flags).wall / modes
        print(f"trial, {name}: {seconds / bare:.1f} times the bare start of the API server ({seconds:.1f} s against {bare:.1f} s)")


def main(olmscan: str, operator: str, operators: Path | None) -> None:
    def check(target: Path, runs: int = 3) -> Cost:
        return measure(olmscan, "check", target, "--format=json", "--no-cache", runs=runs)

    with tempfile.TemporaryDirectory() as scratch:
        trial(olmscan, operator, Path(scratch))
        if operators is None:
            return
        # A child's peak memory starts from its parent's, so the small runs go first.
        scaling(check, Path(scratch))
        one_bundle(check, operators, Path(scratch))
        whole_corpus(check, operators, Path(scratch))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]) if sys.argv[3:] else None)
