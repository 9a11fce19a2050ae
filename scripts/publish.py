#!/usr/bin/env python3
"""Publishes a folder of bundles, and a catalog image of them, to a registry on loopback.

usage: publish.py FOLDER HOST:PORT [MOST_BUNDLES]

FOLDER holds PACKAGE/VERSION/manifests. Whole packages are taken, in name order, until MOST_BUNDLES is reached.
The catalog is HOST:PORT/catalog:latest. Each package has one channel, in which each version replaces the one below.
The bundles' references go to standard output.
"""

import gzip
import hashlib
import http.client
import io
import json
import re
import sys
import tarfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import yaml

Record = dict[str, Any]
MEDIA = "application/vnd.oci.image"


def send(host: str, method: str, path: str, body: bytes = b"", kind: str = "application/octet-stream") -> str:
    connection = http.client.HTTPConnection(host)
    connection.request(method, path, body, {"Content-Type": kind})
    answer = connection.getresponse()
    if answer.status >= 300:
        raise RuntimeError(f"{method} {path}: {answer.status} {answer.read()!r}")
    return answer.getheader("Location", "")


def digest(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def push(host: str, repository: str, tag: str, files: dict[str, bytes], labels: dict[str, str]) -> str:
    def blob(kind: str, content: bytes) -> Record:
        upload = send(host, "POST", f"/v2/{repository}/blobs/uploads/")
        send(host, "PUT", f"{upload}{'&' if '?' in upload else '?'}digest={digest(content)}", content)
        return {"mediaType": f"{MEDIA}.{kind}", "digest": digest(content), "size": len(content)}

    layer = io.BytesIO()
    with tarfile.open(fileobj=layer, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    root = {"type": "layers", "diff_ids": [digest(layer.getvalue())]}
    config = {"os": "linux", "architecture": "amd64", "config": {"Labels": labels}, "rootfs": root}
    manifest = {
        "schemaVersion": 2,
        "mediaType": f"{MEDIA}.manifest.v1+json",
        "config": blob("config.v1+json", json.dumps(config).encode()),
        "layers": [blob("layer.v1.tar+gzip", gzip.compress(layer.getvalue(), 6, mtime=0))],
    }
    content = json.dumps(manifest).encode()
    send(host, "PUT", f"/v2/{repository}/manifests/{tag}", content, f"{MEDIA}.manifest.v1+json")
    return f"{host}/{repository}@{digest(content)}"


def publish_bundle(host: str, folder: Path) -> Record:
    paths = [path for part in ("manifests", "metadata") for path in sorted((folder / part).rglob("*")) if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    text = next(text for text in files.values() if re.search(rb"(?m)^kind: *['\"]?ClusterServiceVersion", text))
    csv = next(yaml.load_all(text, yaml.CBaseLoader))
    labels = yaml.load(files["metadata/annotations.yaml"], yaml.CBaseLoader)["annotations"]
    package, version = folder.parent.name, csv["spec"]["version"]
    return {
        "schema": "olm.bundle",
        "package": package,
        "name": csv["metadata"]["name"],
        "image": push(host, f"bundles/{package}", folder.name.replace("+", "_"), files, labels),
        "properties": [{"type": "olm.package", "value": {"packageName": package, "version": version}}],
    }


def precedence(bundle: Record) -> tuple[Any, ...]:
    numbers, _, preview = bundle["properties"][0]["value"]["version"].partition("+")[0].partition("-")
    words = [(0, int(word), "") if word.isdigit() else (1, 0, word) for word in preview.split(".")]
    return [int(number) for number in numbers.split(".")], not preview, words


def catalog_of(package: str, bundles: list[Record]) -> Iterator[Record]:
    names = [bundle["name"] for bundle in sorted(bundles, key=precedence)]
    entries = [{"name": name, "replaces": below} for name, below in zip(names, ["", *names], strict=False)]
    yield {"schema": "olm.package", "name": package, "defaultChannel": "stable"}
    yield {"schema": "olm.channel", "package": package, "name": "stable", "entries": entries}
    yield from bundles


def main(root: Path, host: str, most: int) -> None:
    if host.rpartition(":")[0] not in ("127.0.0.1", "localhost", "[::1]"):
        sys.exit("the registry must be on loopback")
    files, count = {}, 0
    with ProcessPoolExecutor(4) as pool:
        for package in sorted(root.iterdir()):
            folders = [path.parent for path in sorted(package.glob("*/manifests"))]
            if not folders or count >= most:
                continue
            bundles = list(pool.map(publish_bundle, [host] * len(folders), folders))
            print(*(bundle["image"] for bundle in bundles), sep="\n")
            objects = catalog_of(package.name, bundles)
            files[f"configs/{package.name}/catalog.json"] = "\n".join(json.dumps(o, indent=2) for o in objects).encode()
            count += len(bundles)
    push(host, "catalog", "latest", files, {"operators.operatorframework.io.index.configs.v1": "/configs"})


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]) if len(sys.argv) == 4 else sys.maxsize)
