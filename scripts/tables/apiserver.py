"""Runs a throwaway kube-apiserver on loopback and asks it questions."""

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any


class Server:
    def __init__(self, port: int, token: str, certificate: Path) -> None:
        self.port, self.token, self.certificate = port, token, certificate

    def send(self, path: str, body: Any = None) -> bytes:
        trust = ssl.create_default_context(cafile=self.certificate)
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"https://127.0.0.1:{self.port}{path}", data)
        request.add_header("Authorization", f"Bearer {self.token}")
        request.add_header("Content-Type", "application/json")
        with urllib.request.urlopen(request, context=trust, timeout=60) as response:
            return bytes(response.read())

    def get(self, path: str) -> Any:
        return json.loads(self.send(path))

    def refusal(self, path: str, body: Any) -> str:
        """The server's reason not to create an object; empty if it would."""
        try:
            self.send(f"{path}?dryRun=All&fieldValidation=Ignore", body)
        except urllib.error.HTTPError as error:
            return str(json.load(error)["message"])
        return ""


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


@contextmanager
def running(apiserver: str, etcd: str) -> Iterator[Server]:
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
             "--service-account-issuer=https://127.0.0.1", "--allow-privileged",
             "--disable-admission-plugins=ServiceAccount,Priority"],
        ]  # fmt: skip
        for command in commands:
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            stack.callback(process.wait)
            stack.callback(process.kill)
        server = Server(port, token, home / "apiserver.crt")
        for _ in range(2400):
            try:
                server.send("/readyz")
                break
            except OSError:
                time.sleep(0.05)
        yield server
