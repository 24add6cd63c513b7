"""The address that a request came from and the one it came to, behind a proxy or not."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import abort, current_app, request

from pengrade.web.site.visit import course


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def check_host() -> None:
    """Any web page can point a name of its own at 127.0.0.1, to reach a site that is only there."""
    if current_app.config["ANY_HOST"] or is_loopback(_host()):
        return
    if _host() != urlsplit(course().site.url).hostname:
        words = "This site does not answer to that name. Its staff can set `url` under [site]."
        abort(current_app.response_class(words, 400, mimetype="text/plain"))


def note_https() -> None:
    """Anyone may say so, since it only makes their own cookie stricter."""
    url = urlsplit(course().site.url)
    said = request.headers.get("X-Forwarded-Proto", "").startswith("https")
    if said or (url.scheme == "https" and url.hostname == _host()):
        request.scheme = "https"


def sender() -> str:
    """Only a proxy on this machine is believed."""
    peer = request.remote_addr or ""
    return (request.access_route or [peer])[-1] if is_loopback(peer) else peer


def _host() -> str:
    with suppress(ValueError):
        return urlsplit(f"//{request.host}").hostname or ""
    return ""
