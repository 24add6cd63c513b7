"""The course site, with the hub's way of signing in and the pages that reach a server."""

from pathlib import Path

from flask import Flask

from pengrade.classroom.gradebook.database import Database
from pengrade.web.site.access import Way
from pengrade.web.site.app import create_site
from pengrade.web.site.hub import notebook_view, sign_in
from pengrade.web.site.hub.client import Hub
from pengrade.web.site.hub.settings import HubSettings
from pengrade.web.site.hub.shared_origin import keep_from_neighbours


def create_hub_site(course: Path, store: Database, settings: HubSettings) -> Flask:
    way = Way(sign_in.routes, sign_in.by_session, sign_in.by_token, sign_in.entrance)
    app = create_site(course, store, [way])
    app.extensions["hub"] = Hub(settings)
    # The hub's proxy chooses which names lead here.
    app.config["ANY_HOST"] = True
    app.register_blueprint(notebook_view.routes)
    app.jinja_env.globals["on_hub"] = True
    if settings.shares_origin:
        app.after_request(keep_from_neighbours)
    return app
