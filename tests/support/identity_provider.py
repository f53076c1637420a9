"""A small OpenID Connect provider with TLS. It signs in whoever `user` names, and asks for no password."""

import base64
import json
import ssl
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

CLIENT = "kubernetes"


def _encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Provider:
    def __init__(self, url):
        self.url, self.user, self.groups = url, "ada@example.com", []
        self._key = rsa.generate_private_key(65537, 2048)

    def token(self, **changes):
        claims = {"iss": self.url, "aud": CLIENT, "sub": self.user, "exp": int(time.time()) + 3600}
        claims |= {"email": self.user, "email_verified": True, "groups": self.groups} | changes
        text = ".".join(_encoded(json.dumps(it).encode()) for it in ({"alg": "RS256", "kid": "it"}, claims))
        return f"{text}.{_encoded(self._key.sign(text.encode(), padding.PKCS1v15(), hashes.SHA256()))}"

    def answer(self, path):
        if path == "/keys":
            modulus = _encoded(self._key.public_key().public_numbers().n.to_bytes(256))
            return {"keys": [{"kty": "RSA", "kid": "it", "alg": "RS256", "n": modulus, "e": "AQAB"}]}
        if path == "/token":
            tokens = dict.fromkeys(("id_token", "access_token"), self.token())
            return tokens | {"token_type": "Bearer", "expires_in": 3600}
        places = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
        return {"issuer": self.url} | {key: f"{self.url}/{it}" for key, it in places.items()}


@contextmanager
def identity_provider(certificates):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            query = dict(parse_qsl((url := urlsplit(self.path)).query))
            self.send_response(302 if url.path == "/authorize" else 200)
            if url.path == "/authorize":
                back = urlencode({"code": "any", "state": query["state"]})
                self.send_header("Location", f"{query['redirect_uri']}?{back}")
            self.send_header("Content-Type", "application/json")
            self.send_header(
                "Content-Length", str(len(body := json.dumps(provider.answer(url.path)).encode()))
            )
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = respond

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificates / "tls.crt", certificates / "tls.key")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        provider = Provider(f"https://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        try:
            yield provider
        finally:
            server.shutdown()
