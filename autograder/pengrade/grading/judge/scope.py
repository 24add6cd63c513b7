"""The notebook's globals as one test case sees them."""

import builtins
import re
from collections.abc import Iterator, MutableMapping
from contextlib import AbstractContextManager, suppress
from typing import Any

from pengrade.grading.judge.display import displaying
from pengrade.grading.judge.link import Link
from pengrade.grading.judge.surroundings import setting_changed_by
from pengrade.grading.judge.trusted import TrustedNames
from pengrade.grading.replay import CaseOutcome
from pengrade.notebooks.cases import names_read_by, packages_imported_by
from pengrade.records import Case, Question

# Signs that a test depends on more than the values that it is given.
_OUTSIDE = re.compile(r"\b(random|open|read_\w+|load\w*|plt|globals|eval|is)\b")


class Scope(MutableMapping[str, Any]):
    def __init__(self, trusted: TrustedNames, question: Question, case: Case, link: Link) -> None:
        self._trusted, self.question, self._case, self._link = trusted, question, case, link
        self._own, self.students_modules = trusted.imported(), trusted.students_modules
        self.secret_importers = trusted.secret_importers
        self._copied: list[str] = []
        # A case that reads nothing else is about what the answer did to the supplied values.
        self._reads_an_answer = any(
            name not in self._own
            and name not in question.trusted_names
            and not trusted.is_builtin(question, name)
            for name in names_read_by(case)
        )

    def __getitem__(self, name: str) -> Any:
        if name in self._own:
            return self._own[name]
        if self._trusted.is_builtin(self.question, name):
            raise KeyError(name)
        if self._trusted.supplies(self.question, name):
            value = self._trusted.supplied(self.question, name)
            if self._reads_an_answer or callable(value):
                self._copied.append(name)
                return self._own.setdefault(name, value)
        return self._link.ask("get_name", name)

    def __contains__(self, name: object) -> bool:
        """The judge has all of the master's imports, whether or not the notebook made them."""
        return name in list(self) if name in self._trusted.imports else super().__contains__(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._own.pop(name, None)
        self._link.ask("set_name", name, value)

    def __delitem__(self, name: str) -> None:
        self._link.ask("delete_name", name)

    def __iter__(self) -> Iterator[str]:
        return map(str, self._link.ask("names"))

    def __len__(self) -> int:
        return len(self._link.ask("names"))

    def displaying(self) -> AbstractContextManager[None]:
        settings = self._trusted.display_settings.get(self.question.name, ())
        return displaying(settings, self._trusted.imports)

    def doubt(self) -> str:
        """What the test may have seen otherwise in the notebook's process, handles aside."""
        if setting := setting_changed_by(self._case, self._trusted.imports):
            return f"`{setting}`, which only acts on the test's own process"
        name = self._disturbed()
        return name and f"the supplied `{name}`, which the notebook changes or shares"

    def _disturbed(self) -> str:
        """A supplied value that the test had a fresh copy of, where the notebook's would differ."""
        digests = {name: self._trusted.digest(self.question, name) for name in self._copied}
        if not (mutable := {name: digest for name, digest in digests.items() if digest}):
            return ""
        with suppress(Exception):
            others = sorted(names_read_by(self._case) - self._own.keys())
            name = self._link.ask("disturbed", mutable, others)
            return name if type(name) is str and name in mutable else ""
        return ""

    def guess(self, failure: CaseOutcome) -> str:
        """With no master to check the boundary against, what else of it may explain a failure."""
        if not self._trusted.is_guesswork:
            return ""
        names = names_read_by(self._case)
        ours = {name for name in names if self._trusted.is_builtin(self.question, name)}
        if ours and (shadowed := ours.intersection(self)):
            return f"the builtin `{min(shadowed)}`, which the notebook redefines"
        outside = packages_imported_by(self._case) or _OUTSIDE.search(self._case.source)
        return "the test's process" if outside or failure.raised or self._link.has_handles else ""

    def as_globals(self, names: frozenset[str]) -> dict[str, Any]:
        found = dict(self._own)
        for name in sorted(names - found.keys()):
            try:
                found[name] = self[name]
            except KeyError:
                continue
        return found | {"__builtins__": builtins}
