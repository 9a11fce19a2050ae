"""Runs a throwaway kube-apiserver on loopback and asks it questions."""

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

Get = Callable[[str], Any]


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def running(apiserver: str, etcd: str) -> Iterator[Get]:
    """Yields a function that GETs a path of the server as JSON."""
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        token, port = secrets.token_hex(), free_port()
        store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        (home / "tokens").write_text(f"{token},admin,1,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", home / "key"], check=True, capture_output=True)
        commands = [
            [etcd, f"--data-dir={home}/etcd", f"--listen-client-urls={store}", f"--advertise-client-urls={store}",
             f"--listen-peer-urls={peer}"],
            [apiserver, f"--etcd-servers={store}", f"--cert-dir={home}", f"--secure-port={port}",
             "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
             "--authorization-mode=RBAC", f"--token-auth-file={home}/tokens", "--runtime-config=api/all=true",
             f"--service-account-key-file={home}/key", f"--service-account-signing-key-file={home}/key",
             "--service-account-issuer=https://127.0.0.1"],
        ]  # fmt: skip
        for command in commands:
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)

        def fetch(path: str) -> bytes:
            trust = ssl.create_default_context(cafile=home / "apiserver.crt")
            request = urllib.request.Request(f"https://127.0.0.1:{port}{path}")
            request.add_header("Authorization", f"Bearer {token}")
            with urllib.request.urlopen(request, context=trust, timeout=10) as response:
                return bytes(response.read())

        for _ in range(120):
            try:
                fetch("/readyz")
                break
            except OSError:
                time.sleep(1)
        yield lambda path: json.loads(fetch(path))
