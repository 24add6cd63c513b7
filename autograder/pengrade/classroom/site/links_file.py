"""`pengrade links`: a sheet with a working link for everyone in the course."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.site import links, receipts
from pengrade.classroom.site.accounts import Account, accounts
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import RELEASES, Course
from pengrade.errors import PengradeError
from pengrade.system.files import replacing
from pengrade.system.settings import did_you_mean
from pengrade.system.sheets import decoded, folded, parse_sheet, sheet_bytes, write_csv
from pengrade.system.terminal import counted

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
_COLUMNS = ("id", "name", "role", "token", "link")


def site_address(course: Course) -> str:
    return course.site.url.rstrip("/") or f"http://{DEFAULT_HOST}:{DEFAULT_PORT}"


def link_to(course: Course, token: str) -> str:
    return f"{site_address(course)}/sign-in/{token}"


def write_links(
    course: Course, output: Path, revoke: Sequence[str] = (), *, revoke_all: bool = False
) -> tuple[dict[Account, str], str]:
    """Returns everyone's token, and what to tell the user."""
    if course.roster is None:
        raise PengradeError(
            f"{course.path} names no roster, so there are no students to make links for. Save the "
            'class list beside it, and at its top add a line such as roster = "roster.csv".'
        )
    members, old_tokens = accounts(course), _tokens_in(output, course)
    with (
        closing(open_store(course.path.parent)) as store,
        replacing(output) as partial,
        store.transaction(),
    ):
        earlier = links.last_holders(store)
        named = _keys_of(revoke, {**earlier, **members})
        ended = set(earlier) if revoke_all else named
        for key in sorted((earlier.keys() & members.keys()) - named):
            _refuse_reused_id(store, earlier[key], members)
        for key in ended:
            links.revoke(store, key)
        kept = {links.holder(store, token, members): token for token in old_tokens}
        tokens = {each: kept.get(each) or links.issue(store, each) for each in members.values()}
        rows = [(m.id, m.name, m.role, t, link_to(course, t)) for m, t in tokens.items()]
        partial.touch(mode=0o600)
        write_csv(partial, [_COLUMNS, *rows])
    new = [each for each in tokens if each not in kept]
    lines = [f"Wrote {counted(len(tokens), 'link')} to {output}, {len(new)} of them new."]
    if ended:
        lines.append(f"The earlier links and sessions of {_people(len(ended))} have ended.")
    if kept and new:
        lines.append(f"New: {', '.join(each.id for each in new[:10])}{', ...' * (len(new) > 10)}")
    lines.append("A link works as a password does, so send each person only their own.")
    if not course.site.url:
        lines.append(
            f"The links lead to {site_address(course)}, which only this machine can open. For "
            "another address, set `url` under [site] in course.toml, and run this again."
        )
    return tokens, "\n".join(lines)


def _people(count: int) -> str:
    return "1 person" if count == 1 else f"{count} people"


def _tokens_in(output: Path, course: Course) -> list[str]:
    """Refuses to take the place of anything but an earlier file of links."""
    if any(output.resolve().is_relative_to(path.resolve()) for path in _handed_out(course)):
        raise PengradeError(f"{output} is in a release, which others are given. Choose another -o.")
    if not output.exists() or not (content := sheet_bytes(output)).strip():
        return []
    is_roster = course.roster and output.samefile(course.roster)
    if is_roster or not parse_sheet(output, content, _is_header):
        what = "the course's roster" if is_roster else "not a file of links"
        raise PengradeError(f"{output} is {what}, so it is left alone. Name another with -o.")
    # A token says whose it is, so it does not matter what a spreadsheet did to the other cells.
    return list(dict.fromkeys(re.findall(links.TOKEN, decoded(output, content))))


def _handed_out(course: Course) -> list[Path]:
    return [course.path.parent / RELEASES, *(each.release for each in course.homeworks.values())]


def _is_header(cells: Sequence[str]) -> int:
    return {"token", "link"} <= set(map(folded, cells))


def _keys_of(ids: Sequence[str], people: Mapping[str, Account]) -> set[str]:
    keys = set()
    for given in ids:
        if not (found := {key for key, each in people.items() if each.id == given.strip()}):
            near = did_you_mean(given, [each.id for each in people.values()])
            raise PengradeError(f"Nobody has the id {given}, so nothing was revoked.{near}")
        keys |= found
    return keys


def _refuse_reused_id(store: Database, then: Account, members: Mapping[str, Account]) -> None:
    """Work is kept under an id, so a link for its new owner would show them another's."""
    today = members[then.key]
    if links.is_same_person(then, today, members) or not receipts.stored_bytes(store, then):
        return
    raise PengradeError(
        f"The id {then.id} was {_called(then)}, who has handed in work, and the roster now gives "
        f"it to {_called(today)}. Give another person an id of their own. If it is the same "
        f"person, run this again with --revoke {then.id}."
    )


def _called(account: Account) -> str:
    return f"{account.name} <{account.email}>" if account.email else account.name
