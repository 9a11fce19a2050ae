"""An operator in Python, which shows that an image with an interpreter and shared libraries runs."""

import json
import os
import ssl
import urllib.request
from pathlib import Path
from typing import Any

import kopf

ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")


@kopf.on.create("demo.example.com", "v1", "widgets")
def make_config_map(name: str | None, namespace: str | None, **_: Any) -> None:
    # The image's own files take writes.
    Path("/app/last-widget").write_text(str(name))
    server = f"https://kubernetes.default.svc:{os.environ['KUBERNETES_SERVICE_PORT']}"
    request = urllib.request.Request(
        f"{server}/api/v1/namespaces/{namespace}/configmaps",
        json.dumps({"metadata": {"name": name}}).encode(),
        {"Authorization": f"Bearer {(ACCOUNT / 'token').read_text()}", "Content-Type": "application/json"},
    )
    urllib.request.urlopen(request, context=ssl.create_default_context(cafile=ACCOUNT / "ca.crt"))
