"""Do without `nose.tools`, which no longer installs. Its assertions are `unittest`'s, renamed."""

import re
from collections.abc import Iterable
from unittest import TestCase

_IMPORT = re.compile(
    r"(?m)^(?P<indent>[ \t]*)(?:from +(?P<package>nose[\w.]*) +import +"
    r"(?P<names>\([^)]*\)|(?:\\\n|[^\n#;])+)"
    r"|import +(?P<module>nose\b[\w.]*)(?: +as +(?P<alias>\w+))?(?![\w.]| *,))(?:; *|.*)"
)
_OLD_NAMES = {
    "ok_": "assert_true",
    "eq_": "assert_equal",
    "assert_items_equal": "assert_count_equal",
    "assert_raises_regexp": "assert_raises_regex",
    "assert_regexp_matches": "assert_regex",
    "assert_not_regexp_matches": "assert_not_regex",
}
_RAISES = """\
def {name}(*errors):
    return lambda test: lambda *a, **k: TestCase().assertRaises(errors, test, *a, **k)"""


class Nose:
    """What a notebook takes from nose, wherever it imports it."""

    def __init__(self, sources: Iterable[str]) -> None:
        sources = list(sources)
        words = set(re.findall(r"\w+", "\n".join(sources)))
        # The name in nose of each name in the notebook, and the notebook's names for the module.
        self._names: dict[str, str] = {}
        self._modules: set[str] = set()
        for found in (found for source in sources for found in _IMPORT.finditer(source)):
            if found["module"]:
                self._modules.add(found["alias"] or "nose")
            for name, alias in _imported(found):
                if name == "*":
                    self._names |= {word: word for word in words if _definition(word, word)}
                elif name == "tools":
                    self._modules.add(alias)
                else:
                    self._names[alias] = name
        for source in sources:
            self._names |= {name: name for name in self._through_module().findall(source)}
        self.unknown = sorted(n for n in self._names.values() if not _definition(n, n))

    def without_imports(self, source: str) -> str:
        def replacement(found: re.Match[str]) -> str:
            goes_on = found[0].rstrip().endswith(";")
            return found["indent"] + ("pass" if found["indent"] and not goes_on else "")

        return self._through_module().sub(r"\1", _IMPORT.sub(replacement, source))

    def imported_in(self, source: str) -> set[str]:
        names = {alias for found in _IMPORT.finditer(source) for _, alias in _imported(found)}
        return set(self._names) if "*" in names else names

    def definitions(self, names: set[str]) -> list[str]:
        """The statements that give those of these names that came from nose."""
        lines = [_definition(name, self._names[name]) for name in sorted(names & {*self._names})]
        return ["from unittest import TestCase", *filter(None, lines)] if any(lines) else []

    def _through_module(self) -> re.Pattern[str]:
        modules = "|".join(self._modules) or "(?!)"
        return re.compile(rf"(?<![\w.])(?:{modules})\.(?:tools\.)?(?!tools\b)(\w+)")


def _imported(found: re.Match[str]) -> list[tuple[str, str]]:
    listed = re.sub(r"#.*|[()\\]", " ", found["names"] or "").split(",")
    return [(words[0], words[-1]) for each in listed if (words := each.split())]


def _definition(name: str, in_nose: str) -> str:
    if in_nose == "raises":
        return _RAISES.format(name=name)
    first, *rest = _OLD_NAMES.get(in_nose, in_nose).replace("_equals", "_equal").split("_")
    method = first + "".join(map(str.capitalize, rest))
    is_known = first == "assert" and rest and hasattr(TestCase, method)
    return f"{name} = TestCase().{method}" if is_known else ""
