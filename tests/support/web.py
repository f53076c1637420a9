"""An HTTP server on loopback, whose answers come from a function."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving(answer):
    """Yield the server's URL. `answer` turns a request into a status, headers and a body.

    A header whose value is None is left out. Without Content-Length, the body ends with the connection.
    """

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = SimpleNamespace(method=self.command, path=self.path, headers=self.headers, body=sent)
            status, headers, body = answer(request)
            body = body.encode() if isinstance(body, str) else body
            headers = {"content-length": len(body)} | {name.lower(): it for name, it in headers.items()}
            with suppress(ConnectionError):
                self.send_response_only(status)
                for name, value in headers.items():
                    if value is not None:
                        self.send_header(name, value)
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else body)

        do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
