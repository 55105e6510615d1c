"""An OpenAI-compatible endpoint on loopback, which records what it is sent and can be made to misbehave."""

import json
import re
import threading
import zlib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from memwarden_adapters.embedder import PROBE

SYNONYMS = {"chai": "tea", "espresso": "coffee", "automobile": "car"}


def vector_of(text, model="one", dimensions=256):
    """Words, and their synonyms, point the same way. Each model has directions of its own."""
    words = [SYNONYMS.get(word, word) for word in re.findall(r"\w+", text.lower())] or [""]
    return sum(np.random.default_rng(zlib.crc32(f"{model} {word}".encode())).normal(size=dimensions) for word in words)


class Endpoint:
    def __init__(self):
        self.calls, self.keys = [], []
        self.dimensions = 256
        self.status = lambda texts: 200
        self.headers = {}
        self.spoil = lambda items: items
        self.holds = lambda texts: False
        self.held, self.released = threading.Event(), threading.Event()
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                endpoint.keys.append(self.headers["Authorization"])
                status, body = endpoint._answer(asked) if self.path == "/v1/embeddings" else (404, {})
                with suppress(ConnectionError):
                    self.send_response(status)
                    for header in endpoint.headers.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    @property
    def texts(self):
        return [text for call in self.calls for text in call if text != PROBE]

    def close(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, asked):
        self.calls.append(texts := asked["input"])
        if self.holds(texts):
            self.held.set()
            self.released.wait(60)
        if (status := self.status(texts)) != 200:
            return status, {"error": {"message": f"Cannot embed {texts}"}}
        vectors = [vector_of(text, asked["model"], self.dimensions).tolist() for text in texts]
        return 200, {"data": self.spoil([{"index": index, "embedding": each} for index, each in enumerate(vectors)])}
