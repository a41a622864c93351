"""A JSON server on loopback, and the environment that keeps a real program from reaching anything else."""

import json
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Responder = Callable[[str, str, bytes], tuple[int, Any]]
"""(method, path with query, body) -> (status, reply). A reply of bytes is sent as it is, and any other as JSON."""


def refuse(method: str, path: str, body: bytes) -> tuple[int, Any]:
    return 403, {"error": {"code": 403, "message": "the sandbox reaches no network"}}


@contextmanager
def serving(respond: Responder = refuse) -> Iterator[str]:
    """Serve until the block ends; yields `127.0.0.1:PORT`. As a proxy, the server refuses everything."""

    class Handler(BaseHTTPRequestHandler):
        def answer(self) -> None:
            responder = respond if self.path.startswith("/") else refuse
            status, reply = responder(self.command, self.path, self.read_body())
            is_file = isinstance(reply, bytes)
            payload = reply if is_file else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/octet-stream" if is_file else "application/json")
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

        def read_body(self) -> bytes:
            if self.headers.get("Transfer-Encoding") != "chunked":
                return self.rfile.read(int(self.headers.get("Content-Length", 0)))
            chunks = []
            while size := int(self.rfile.readline(), 16):
                chunks.append(self.rfile.read(size))
                self.rfile.readline()
            self.rfile.readline()
            return b"".join(chunks)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = answer

        def log_message(self, format: str, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def confinement(address: str) -> dict[str, str]:
    """Environment variables that send every proxy and metadata lookup to `address`."""
    proxies = {"HTTP_PROXY": f"http://{address}", "HTTPS_PROXY": f"http://{address}", "NO_PROXY": "127.0.0.1,localhost"}
    return {
        **proxies,
        **{name.lower(): value for name, value in proxies.items()},
        "GCE_METADATA_HOST": address,
        "CHECKPOINT_DISABLE": "1",
    }
