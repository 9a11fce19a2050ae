#!/usr/bin/env python3
"""Stands before a registry on loopback, adds 50 ms, and fails one request in ten.

usage: flaky_proxy.py PORT REGISTRY_PORT

A failure is a 429, a 503, a reset or a body that is cut short.
"""

import http.client
import random
import socket
import struct
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Flaky(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        time.sleep(0.05)
        fault = random.choice(["429", "503", "reset", "cut"]) if random.random() < 0.1 else ""
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.close_connection = True
            return
        status, headers, body = 0, [("Retry-After", "1"), ("Content-Length", "0")], b""
        if not fault.isdigit():
            upstream = http.client.HTTPConnection("127.0.0.1", int(sys.argv[2]))
            upstream.request(self.command, self.path, headers=dict(self.headers))
            answer = upstream.getresponse()
            status, headers, body = answer.status, answer.getheaders(), answer.read()
        self.send_response_only(status or int(fault))
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = fault == "cut"
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def do_HEAD(self) -> None:
        self.do_GET()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Flaky).serve_forever()
