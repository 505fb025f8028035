"""HTTP on loopback, for the servers of the tests and benchmarks."""

import contextlib
import functools
import socket
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    # With the default of 5, a burst of connections is dropped, and tried again after 1, 3, 7 and 15 s.
    request_queue_size = socket.SOMAXCONN

    def __init__(self, handler, port=0):
        super().__init__(("127.0.0.1", port), handler)

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextlib.contextmanager
def served(folder):
    """Serve the files of `folder`, and yield their origin."""
    server = Server(functools.partial(_Files, directory=folder))
    server.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.stop()
