"""Stands before an OpenSearch node on loopback, to add TLS and to inject faults."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3


@dataclass
class Call:
    method: str
    path: str
    headers: object
    body: bytes


def refusal(status, kind):
    return {"status": status, "error": {"type": kind, "reason": "injected"}}


class Proxy:
    """`answer` maps a `Call` to a status and a JSON value. By default it forwards."""

    def __init__(self, upstream, tls=None):
        self._upstream, self._pool, self.answer = upstream, urllib3.PoolManager(), self.forward
        proxy = self

        class Handler(BaseHTTPRequestHandler):
            def relay(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, value = proxy.answer(Call(self.command, self.path, self.headers, body))
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(value).encode())

            do_GET = do_PUT = do_POST = do_DELETE = relay

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def forward(self, call):
        headers = {"Content-Type": call.headers["Content-Type"]}
        answer = self._pool.request(call.method, self._upstream + call.path, body=call.body, headers=headers)
        return answer.status, answer.json()

    def bulk_without(self, call, refuse):
        """Forward a bulk request of index actions, but fail those for whose id `refuse` gives a refusal."""
        lines = call.body.splitlines(keepends=True)
        pairs = {
            json.loads(action)["index"]["_id"]: action + source
            for action, source in zip(*[iter(lines)] * 2, strict=True)
        }
        refused = {id: refuse(id) for id in pairs}
        call.body = b"".join(pair for id, pair in pairs.items() if not refused[id])
        passed = iter(self.forward(call)[1]["items"] if call.body else ())
        items = [{"index": {"_id": str(id), **why}} if why else next(passed) for id, why in refused.items()]
        return 200, {"errors": any(refused.values()), "items": items}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
