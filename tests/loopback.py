"""A web server on loopback that serves ranges, and fails when told to."""

import http.server
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass
class Site:
    files: dict
    """Bytes by path, without the first slash."""
    url: str = ""
    requests: list = field(default_factory=list)
    """The path and the first byte of each."""
    cuts: dict = field(default_factory=dict)
    """By path, after how many bytes each of the next replies breaks off."""
    ranges: bool = True


@contextmanager
def serving(files):
    site = Site(files)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            name, first = self.path[1:], int(self.headers.get("Range", "bytes=0-")[6:-1]) * site.ranges
            site.requests.append((name, first))
            if name not in site.files or first >= len(site.files[name]):
                return self.send_error(416 if name in site.files else 404)
            body = site.files[name][first:]
            self.send_response(206 if first else 200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[: site.cuts[name].pop(0)] if site.cuts.get(name) else body)

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site.url = f"http://127.0.0.1:{server.server_port}"
        try:
            yield site
        finally:
            server.shutdown()
