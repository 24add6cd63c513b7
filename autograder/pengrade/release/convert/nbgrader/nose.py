"""Do without `nose.tools`, which no longer installs. Its assertions are `unittest`'s, renamed."""

import re
from collections.abc import Iterable
from itertools import starmap
from textwrap import indent
from unittest import TestCase

from pengrade.release.convert.nbgrader.statements import Step

_FROM_UNITTEST = "from unittest import TestCase"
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
    def __init__(self, sources: Iterable[str]) -> None:
        text = "\n".join(sources)
        self._words = set(re.findall(r"\w+", text))
        imports = list(_IMPORT.finditer(text))
        modules = {found["alias"] or "nose" for found in imports if found["module"]}
        modules |= {alias for each in imports for name, alias in _imported(each) if name == "tools"}
        spelt = "|".join(modules) or "(?!)"
        self._through_module = re.compile(rf"(?<![\w.])(?:{spelt})\.(?:tools\.)?(?!tools\b)(\w+)")
        self._attributes = set(self._through_module.findall(text))
        names = {name for found in imports for name in self._names_in(found).values()}
        self.unknown = sorted(name for name in names if not _definition(name, name))

    def without_imports(self, source: str) -> str:
        """Each gives way to definitions of the names that the notebook takes from it."""

        def replacement(found: re.Match[str]) -> str:
            defined = filter(None, starmap(_definition, sorted(self._names_in(found).items())))
            lines = indent("\n".join([_FROM_UNITTEST, *defined]), found["indent"])
            return lines + f"\n{found['indent']}" * found[0].rstrip().endswith(";")

        return self._through_module.sub(r"\1", _IMPORT.sub(replacement, source))

    def _names_in(self, found: re.Match[str]) -> dict[str, str]:
        """The name in nose of each name that this import gives the notebook."""
        names = {alias: name for name, alias in _imported(found)}
        if names.pop("*", None):
            names |= {word: word for word in self._words if _definition(word, word)}
        if found["module"] or "tools" in names.values():
            names = {alias: name for alias, name in names.items() if name != "tools"}
            names |= {name: name for name in self._attributes}
        return names


def own_definitions(names: set[str], above: list[Step]) -> list[str]:
    """A test makes its own of these, rather than trust the assertions in a student's notebook."""
    last = {name: step.text for step in above for name in step.names.binds & names}
    lines = [
        text for name, text in sorted(last.items()) if text.startswith(f"{name} = TestCase().")
    ]
    return [_FROM_UNITTEST, *lines] if lines else []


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
