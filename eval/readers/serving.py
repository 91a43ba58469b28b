import base64
import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def bytes_of(data_url):
    return base64.b64decode(data_url.partition(",")[2])


def serve(answer, listing=None):
    """Answers each POST with `answer(body)`, and each GET with `listing`, on $PORT."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send(listing)

        def do_POST(self):
            self.send(answer(json.loads(self.rfile.read(int(self.headers["content-length"])))))

        def send(self, body):
            data = json.dumps(body).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)

    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
