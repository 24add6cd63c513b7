"""As much of a hub and of its users' servers as the site asks, and a site that is its service."""

import base64
import hashlib
import json
import logging
import secrets
import threading
import time
from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from flask import Flask, abort, request
from werkzeug.serving import make_server

from pengrade.web.site.hub.app import create_hub_site
from pengrade.web.site.hub.settings import hub_settings
from tests.helpers.site import Site

PREFIX = "/services/stat101"
ACCESS = "access:services!service=stat101"
PAGE = {"Accept": "text/html"}


class MockHub:
    def __init__(self):
        self.reset(None)
        app = Flask(__name__)
        app.get("/hub/api/user")(self._user)
        app.post("/hub/api/oauth2/token")(self._exchange)
        app.get("/user/<name>/api/sessions")(self._sessions)
        for rule in ("/user/<name>/api/contents", "/user/<name>/api/contents/<path:path>"):
            app.add_url_rule(rule, view_func=self._contents, methods=["GET", "PUT"])
        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.server = make_server("127.0.0.1", 0, app, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def reset(self, home):
        """Every user's server shows `home`. `fault` may answer any request in its place."""
        self.home, self.tokens, self.codes, self.sessions = home, {}, {}, []
        self.is_running, self.fault = True, lambda: None

    def environment(self):
        told = {"SERVICE_NAME": "stat101", "SERVICE_URL": "http://127.0.0.1:10101"}
        told |= {"SERVICE_PREFIX": f"{PREFIX}/", "API_TOKEN": "the-services", "HOST": self.url}
        told["API_URL"] = f"{self.url}/hub/api"
        return {f"JUPYTERHUB_{key}": value for key, value in told.items()}

    def token(self, name, *groups, **model):
        token = secrets.token_hex()
        usual = {"kind": "user", "name": name, "groups": groups, "scopes": [ACCESS]}
        self.tokens[token] = usual | model
        return token

    def authorize(self, address, token):
        """The query with which the hub would send a browser back."""
        asked, code = dict(parse_qsl(urlsplit(address).query)), secrets.token_hex()
        self.codes[code] = token, asked["code_challenge"]
        return {"code": code, "state": asked["state"]}

    def _asker(self):
        return self.tokens.get(request.headers["Authorization"].split()[-1]) or abort(403)

    def _user(self):
        user = self._asker()
        servers = {"": {"ready": self.is_running, "url": f"/user/{user['name']}/"}}
        return self.fault() or {"servers": servers} | user

    def _exchange(self):
        token, challenge = self.codes.pop(request.form["code"], None) or abort(400)
        digest = hashlib.sha256(request.form["code_verifier"].encode()).digest()
        assert base64.urlsafe_b64encode(digest).decode().rstrip("=") == challenge
        return {"access_token": token}

    def _sessions(self, name):
        return self.fault() or self.sessions

    def _contents(self, name, path=""):
        assert self._asker()["name"] == name
        if answer := self.fault():
            return answer
        file = self.home / path
        if request.method == "PUT" and request.json["type"] == "directory":
            file.mkdir()
        elif request.method == "PUT":
            file.write_bytes(base64.b64decode(request.json["content"]))
        elif not file.exists():
            abort(404)
        elif request.args.get("content") != "0":
            if file.is_dir():
                return self._model(file) | {"content": [*map(self._model, file.iterdir())]}
            return self._model(file) | {"content": base64.encodebytes(file.read_bytes()).decode()}
        return self._model(file)

    def _model(self, file):
        return {
            "path": "/".join(file.relative_to(self.home).parts),
            "type": "directory" if file.is_dir() else "file",
            "size": None if file.is_dir() else file.stat().st_size,
            "last_modified": datetime.fromtimestamp(file.stat().st_mtime, UTC).isoformat(),
        }


class HubSite(Site):
    """Its homework hw1 has a handout."""

    def create_app(self):
        cell = {"cell_type": "code", "source": "answer = ...", "id": "answer", "metadata": {}}
        cell |= {"outputs": [], "execution_count": None}
        notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
        self.write(json.dumps(notebook), "dist/hw1/student/hw1.ipynb")
        self.write("version = 1", "dist/hw1/student/checks.py")
        self.write("test = {}", "dist/hw1/student/tests/q1.py")
        app = create_hub_site(self.folder, self.store, hub_settings())
        app.config["APPLICATION_ROOT"] = PREFIX
        return app

    def bearing(self, token):
        client = self.app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
        return client


def finished(client, response):
    """Ask after an errand, as its page would."""
    while response.status_code == 202:
        time.sleep(0.005)
        response = client.get(response.json["ask"].removeprefix(PREFIX))
    return response
