"""The notebook's globals as one test case sees them."""

import builtins
from collections.abc import Iterator, MutableMapping
from typing import Any

from pengrade.grading.judge.link import Link
from pengrade.grading.judge.trusted import TrustedNames
from pengrade.notebooks.cases import names_read_by
from pengrade.records import Case, Question


class Scope(MutableMapping[str, Any]):
    def __init__(self, trusted: TrustedNames, question: Question, case: Case, link: Link) -> None:
        self._trusted, self._question, self._link = trusted, question, link
        self._own = trusted.imported()
        # A case that reads nothing else is about what the answer did to the supplied values.
        self._reads_an_answer = any(
            name not in self._own
            and name not in question.trusted_names
            and not trusted.is_builtin(name)
            for name in names_read_by(case)
        )

    def __getitem__(self, name: str) -> Any:
        if name in self._own:
            return self._own[name]
        if self._trusted.is_builtin(name):
            raise KeyError(name)
        if self._trusted.supplies(self._question, name):
            value = self._trusted.supplied(self._question, name)
            if self._reads_an_answer or callable(value):
                return self._own.setdefault(name, value)
        return self._link.ask("get_name", name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._own.pop(name, None)
        self._link.ask("set_name", name, value)

    def __delitem__(self, name: str) -> None:
        self._link.ask("delete_name", name)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._link.ask("names"))

    def __len__(self) -> int:
        return len(self._link.ask("names"))

    def as_globals(self, names: frozenset[str]) -> dict[str, Any]:
        found = dict(self._own)
        for name in sorted(names - found.keys()):
            try:
                found[name] = self[name]
            except KeyError:
                continue
        return found | {"__builtins__": builtins}
