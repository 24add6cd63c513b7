"""What the judge finds out about a solution's run on behalf of a release."""

from types import FunctionType

import msgspec

from pengrade.grading.judge.link import Link
from pengrade.grading.judge.trusted import TrustedNames
from pengrade.records import Question
from pengrade.sandbox.wire.codec import encode


def loaded_modules(link: Link) -> list[str]:
    return [str(name) for name in link.ask("modules")]


def names_unlike(trusted: TrustedNames, question: Question, link: Link) -> list[str]:
    """Trusted names that the judge cannot rebuild as the notebook has them at this check point."""
    link.ask("begin_case")
    return [name for name in question.trusted_names if not _alike(trusted, question, link, name)]


def _alike(trusted: TrustedNames, question: Question, link: Link, name: str) -> bool:
    try:
        ours = trusted.supplied(question, name)
        return isinstance(ours, FunctionType) or _plain(ours) == _plain(link.ask("get_name", name))
    except Exception:
        return False


def _plain(value: object) -> bytes:
    def refuse(_: object) -> None:
        raise TypeError("not plain data")

    return msgspec.msgpack.encode(encode(value, refuse))
