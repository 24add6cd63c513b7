"""Personal links. Only a token's hash is stored, so the store gives nobody a way in."""

import hashlib
import secrets
from typing import NamedTuple

from pengrade.classroom.gradebook.database import Database, now


class Link(NamedTuple):
    id: int
    account: str


def issue(store: Database, account: str) -> str:
    token = secrets.token_urlsafe(24)
    store.insert("links", account=account, digest=_digest(token), made_at=now())
    return token


def revoke(store: Database, account: str) -> None:
    query = "UPDATE links SET revoked_at = ? WHERE account = ? AND revoked_at IS NULL"
    store.run(query, now(), account)


def by_token(store: Database, token: str) -> Link | None:
    return _live(store, "digest", _digest(token))


def by_id(store: Database, link_id: int) -> Link | None:
    return _live(store, "id", link_id)


def _live(store: Database, column: str, value: object) -> Link | None:
    query = f"SELECT id, account FROM links WHERE {column} = ? AND revoked_at IS NULL"
    return next((Link(*row) for row in store.run(query, value)), None)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
