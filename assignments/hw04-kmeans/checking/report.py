"""A failed check, and how it is drawn as text and as HTML."""

import html
import re
from dataclasses import dataclass, field
from textwrap import indent

# These show on light and dark pages alike. Everything else takes the page's own colours.
_RED, _GREEN, _AMBER = "#E5533D", "#2E9E6B", "#D99A00"
_COLORS = {"failed": _RED, "passed": _GREEN, "waiting": _AMBER}
_SHADE = "background:rgba(128,128,128,.14);color:inherit"


@dataclass
class Report:
    """One sentence, and then the evidence for it. `Backticks` mark code in a sentence."""

    sentence: str
    mood: str = "failed"
    # Each row is a few (label, text) boxes, to be set side by side, or a further sentence.
    rows: list[list[tuple[str, str]] | str] = field(default_factory=list)
    footer: str = ""

    def add(self, *rows: list[tuple[str, str]] | str) -> "Report":
        self.rows += filter(None, rows)
        return self

    def name_part(self, name: str) -> None:
        if f"`{name}`" not in self.sentence:
            self.sentence = f"`{name}`: {self.sentence}"

    def __repr__(self) -> str:
        lines = [self.sentence]
        for row in self.rows:
            if isinstance(row, str):
                lines.append(row)
            else:
                lines += [f"{label}:\n{indent(text, '    ')}" for label, text in row]
        return "\n".join(filter(None, [*lines, self.footer]))

    def _repr_html_(self) -> str:
        rows = [_paragraph(self.sentence, "font-weight:600")]
        rows += [_paragraph(row) if isinstance(row, str) else _boxes(row) for row in self.rows]
        if self.footer:
            rows.append(_paragraph(self.footer, "opacity:.75;font-size:.9em"))
        style = f"border-left:4px solid {_COLORS[self.mood]};padding:2px 12px;line-height:1.45"
        # Without these classes, Jupyter would take the text between two $ signs for a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(rows)}</div>'


class CheckError(AssertionError):
    """Otter shows its text. `checks.grader()` draws its report."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.sentence)
        self.report = report

    def __str__(self) -> str:
        return repr(self.report)


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _paragraph(text: str, style: str = "") -> str:
    code = rf'<code style="{_SHADE};padding:0 3px">\1</code>'
    marked = re.sub(r"`([^`]+)`", code, html.escape(text))
    return f'<div style="margin:5px 0;{style}">{marked}</div>'


def _boxes(row: list[tuple[str, str]]) -> str:
    boxes = "".join(
        f'<div style="max-width:100%">{_paragraph(label, "opacity:.75;font-size:.9em;margin:0")}'
        f'<pre style="{_SHADE};margin:0;padding:4px 8px;white-space:pre;overflow-x:auto">'
        f"{html.escape(text)}</pre></div>"
        for label, text in row
    )
    return f'<div style="display:flex;flex-wrap:wrap;gap:4px 20px;margin:6px 0">{boxes}</div>'
