"""An OIDC issuer on loopback."""

import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from memwarden_gateway.clock import SECOND, parse_time

from ..support.servers import START

NOW = parse_time(START) // SECOND
AUDIENCE = "memwarden"


@cache
def private_key(name, algorithm):
    if algorithm[:2] in ("RS", "PS"):
        return rsa.generate_private_key(65537, 1024 if name == "weak" else 2048)
    return ec.generate_private_key(ec.SECP256R1()) if algorithm == "ES256" else ed25519.Ed25519PrivateKey.generate()


class Issuer:
    def __init__(self):
        issuer = self
        self.keys, self.fetches, self.status, self.body = {}, 0, 200, None
        self.may_answer = threading.Event()
        self.may_answer.set()

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                issuer.fetches += self.path == "/keys"
                issuer.may_answer.wait()
                document = {"keys": list(issuer.keys.values())} if self.path == "/keys" else issuer.described
                self.send_response(issuer.status)
                self.end_headers()
                self.wfile.write(issuer.body or json.dumps(document).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.described = {"issuer": self.url, "jwks_uri": f"{self.url}/keys"}
        self.publish("first")
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def publish(self, name, algorithm="ES256", **fields):
        public = jwt.get_algorithm_by_name(algorithm).to_jwk(private_key(name, algorithm).public_key(), as_dict=True)
        self.keys[name] = {**public, "kid": name, **fields}

    def claims(self, **claims):
        usual = {"iss": self.url, "aud": AUDIENCE, "sub": "service-1", "exp": NOW + 86_400, "tenant_id": "acme"}
        return {name: value for name, value in (usual | claims).items() if value is not None}

    def token(self, key="first", algorithm="ES256", kid=None, **claims):
        return jwt.encode(self.claims(**claims), private_key(key, algorithm), algorithm, {"kid": kid or key})

    def stop(self):
        self.may_answer.set()
        self._server.shutdown()
        self._server.server_close()
