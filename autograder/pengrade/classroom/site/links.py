"""Personal links. Only a token's hash is stored, so the store gives nobody a way in."""

import hashlib
import secrets
from collections.abc import Mapping

import msgspec

from pengrade.classroom.gradebook.database import Database, as_json, now
from pengrade.classroom.lms.directory import name_words
from pengrade.classroom.site.accounts import Account

TOKEN = "pg[0-9a-f]{40}"


def issue(store: Database, account: Account) -> str:
    # Letters first and no punctuation, so that no spreadsheet or mail program alters it.
    token = f"pg{secrets.token_hex(20)}"
    row = {"account": account.key, "holder": as_json(account), "digest": _digest(token)}
    store.insert("links", **row, made_at=now())
    return token


def revoke(store: Database, key: str) -> None:
    query = "UPDATE links SET revoked_at = ? WHERE account = ? AND revoked_at IS NULL"
    store.run(query, now(), key)


def holder(store: Database, token: str, members: Mapping[str, Account]) -> Account | None:
    """Whom it was made for, while their id is still theirs and they have the same role."""
    query = "SELECT holder FROM links WHERE digest = ? AND revoked_at IS NULL"
    for (stored,) in store.run(query, _digest(token)):
        then = _account(stored)
        if (today := members.get(then.key)) and is_same_person(then, today, members):
            return today if today.role == then.role else None
    return None


def last_holders(store: Database) -> dict[str, Account]:
    """By key, everyone who has had a link, as they were when their latest was made."""
    rows = store.run("SELECT account, holder FROM links ORDER BY id")
    return {key: _account(stored) for key, stored in rows}


def is_same_person(then: Account, today: Account, members: Mapping[str, Account]) -> bool:
    """An email of their own outlasts a change of name, and tells namesakes apart."""
    old, new = then.email.casefold(), today.email.casefold()
    if old and new and old != new:
        return False
    if then.name == today.name or name_words(then.name) == name_words(today.name):
        return True
    return "@" in old and [m for m in members.values() if m.email.casefold() == old] == [today]


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


_account = msgspec.json.Decoder(Account).decode
