"""What to call each question: its heading in the handout, or else its name, tidied."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from pengrade.records import Release, handout_cells

_LONGEST = 80
_WORDS = {"q": "Question", "qn": "Question", "ex": "Exercise", "prob": "Problem", "p": "Problem"}
_KINDS = "question|exercise|problem|task|prob|ex|qn|q"
_NUMBER = r"\d+(?:[a-z]\b|\([a-z]+\))?(?:\.(?:\d+[a-z]?|[a-z]|[ivx]+)\b)*"
# These compile on first use, through `re`'s own cache: most commands never need them.
_LABEL = rf"(?i)(?:({_KINDS}|part)\.? ?#?)?({_NUMBER})(?!\w)[\s:.)|–—-]*(.*)"
_NAMED = (
    rf"(?i)({_KINDS}|part|p)?[_ -]?0*(\d+[a-z]?(?:[_.-](?:\d+[a-z]?|[a-z](?![_-][a-z]{{2}})))*)"
)
_NOT_PROSE = r"(?ms)<!--.*?-->|^ *(```|~~~).*?^ *\1"
_HEADING = (
    r"(?im)^[ >]*#{1,6}[ \t]+(.+)|<h[1-6]\b[^>]*>((?s:.+?))</h[1-6]>|^(\S.*)\n(?:===+|---+) *$"
    r"|^[ >]*(?:\*\*|__|<b>|<strong>)(?P<bold>.+?)(?:\*\*|__|</b>|</strong>)"
    rf"|^(?P<plain>(?:{_KINDS}) ?{_NUMBER})(?=[:.)]| \(|$)"
)
_POINTS = r"\d+(?:\.\d+)? ?(?:points?|pts?|marks?)\b\.?"
_WORTH = rf"(?i)\([^()]*{_POINTS}[^()]*\)|\[[^\[\]]*{_POINTS}[^\[\]]*\]|[,:|–—-] *{_POINTS}$"


def question_titles(release: Release) -> dict[str, str]:
    """By name, in the release's order: "Question 3: Distances by loops". No two are the same.

    A title is plain text, and comes from nothing that the handout does not show.
    """
    own: dict[str, list[str]] = {}
    above: dict[str, str] = {}
    answered, last = set(), ""
    for cell in handout_cells(release):
        text = cell.handout.source if cell.handout.kind == "markdown" else ""
        if not cell.question:
            last = text if cell.role == "supplied" else last
            continue
        above.setdefault(cell.question, last)
        last = ""
        if cell.role == "answer":
            answered.add(cell.question)
        elif text and cell.question not in answered:
            own.setdefault(cell.question, []).append(text)
    titles = {
        name: _title(name, tuple(own.get(name, ())), above.get(name, ""))
        for name in (question.name for question in release.questions)
    }
    for tell_apart in (lambda name: _title(name, (), ""), str):
        uses = Counter(titles.values())
        titles = {name: t if uses[t] == 1 else tell_apart(name) for name, t in titles.items()}
    return titles


@lru_cache(maxsize=1024)
def _title(name: str, own: tuple[str, ...], above: str) -> str:
    label, words = _from_name(name)
    found = list(_headings("\n\n".join(own)))
    # Text above a question may head a whole section, so its number has to be this question's.
    found += [each for each in _headings(above) if label and _digits(each[0]) == _digits(label)]
    if found:
        # "## Part 2" can share a cell with "### Question 3".
        best = min(found, key=lambda each: 2 if each[0].startswith("Part") else not each[0])
        if best[0] or not _has_own_number(best[1]):
            label, words = best[0] or label, best[1] or words
        else:
            label, words = "", best[1]
    title = ": ".join(filter(None, [label, words])) or name
    return title if len(title) <= _LONGEST else title[:_LONGEST].rsplit(" ", 1)[0] + "…"


def _headings(markdown: str) -> Iterator[tuple[str, str]]:
    """Each heading as its label and its words, either of which may be empty."""
    prose, end, opens = re.sub(_NOT_PROSE, "", markdown.replace("\r", "")), 0, True
    for found in re.finditer(_HEADING, prose):
        # Further down, a heading with no number is the likes of "Hint".
        opens, end = opens and not re.search(r"\w", _plain(prose[end : found.start()])), found.end()
        text = _plain(next(filter(None, found.groups())))
        parts = re.fullmatch(_LABEL, text)
        # A bare number is a label only with a stop after it: "10 largest cities" has none.
        if parts and (parts[1] or re.match(r"\d\S*([.:)]|\.\d+[a-z]?)( |$)", text)):
            yield _label(parts[1], parts[2]), _sentence(parts[3])
        elif _has_own_number(text) or (opens and not found["bold"]):
            yield "", _sentence(text)


def _plain(markdown: str) -> str:
    text = re.sub(r"!\[[^\]]*\]\([^)]*\)|</?[a-zA-Z][^<>]*>|\{#[^}]*\}| #+ *$", "", markdown)
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text)
    text = re.sub(r"(?<![\w`])(\*{1,3}|_{1,3})(\S.*?)\1(?![\w`])", r"\2", text)
    text = " ".join(html.unescape(text).split())
    return re.sub(r"^[^\w`$(]+", "", " ".join(re.sub(_WORTH, " ", text).split()))


def _sentence(text: str) -> str:
    """With a capital, unless it starts with code, maths or a symbol such as k."""
    text = text.strip(" :.,–—-")
    if re.match(r"(a|[^\W\d_][^\W\d_]+|[^\W\d_]+-[^\W\d_]+)(?![\w(.])", text):
        first = text.split()[0]
        text = text[0].upper() + text[1:] if first.islower() else text
    return re.sub(r"\$([^$]+)\$", lambda maths: maths[1].replace("\\", ""), text).replace("`", "")


def _from_name(name: str) -> tuple[str, str]:
    """`q1_2_mean_mass` gives "Question 1.2" and "Mean mass"."""
    parts = re.match(rf"{_NAMED}(?:[_ .-]+|$)", name)
    words = _sentence(name[parts.end() if parts else 0 :].replace("_", " "))
    if not parts:
        return "", words
    number = re.sub(r"[_.-](?=\d)", ".", parts[2])
    return _label(parts[1], re.sub(r"[_.-](?!\d)", "", number)), words


def _label(kind: str | None, number: str) -> str:
    kind = (kind or "q").lower()
    return f"{_WORDS.get(kind, kind.capitalize())} {number}"


def _digits(label: str) -> list[str]:
    return re.findall(r"\d+|[a-z]+", label.partition(" ")[2].lower())


def _has_own_number(text: str) -> bool:
    """As "Aufgabe 2: Mittelwert" has."""
    return bool(re.match(rf"\w+ {_NUMBER}([:.]|$)", text))
