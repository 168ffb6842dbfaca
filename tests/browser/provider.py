"""An OpenID Connect provider on loopback, which signs in whoever `claims` describes."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Endpoints)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.key = RSAKey.generate_key(2048, {"kid": "test"})
        self.claims = {}
        self.nonce = None
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, request = self.server, urlsplit(self.path)
        if request.path == "/authorize":
            query = dict(parse_qsl(request.query))
            provider.nonce = query["nonce"]
            self.send_response(302)
            answer = urlencode({"code": "granted", "state": query["state"]})
            self.send_header("Location", f"{query['redirect_uri']}?{answer}")
            self.end_headers()
        elif request.path == "/keys":
            self.answer({"keys": [provider.key.as_dict(private=False)]})
        else:
            paths = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            self.answer(
                {"issuer": provider.url} | {name: f"{provider.url}/{at}" for name, at in paths.items()}
            )

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        provider, now = self.server, int(time.time())
        claims = {"iss": provider.url, "aud": "spamviz", "sub": "1", "iat": now, "exp": now + 600}
        claims |= {"nonce": provider.nonce, **provider.claims}
        token = jwt.encode({"alg": "RS256", "kid": "test"}, claims, provider.key)
        self.answer({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def answer(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
