"""What the commands' closing summaries share."""

from collections.abc import Sequence

_MOST_LINES = 15
_LONGEST_LINE = 300


def listing(title: str, lines: Sequence[str], *, in_full: bool = False) -> str:
    """A heading with a count and the first few lines. Empty when there are none."""
    if not lines:
        return ""
    shown = [printable(line) for line in (lines if in_full else lines[:_MOST_LINES])]
    if len(lines) > len(shown):
        shown.append(f"... and {len(lines) - _MOST_LINES} more")
    return "\n  ".join([f"{title} ({len(lines)}):", *shown])


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def printable(line: str) -> str:
    """Students choose their file names, and an escape sequence in one would drive the terminal."""
    text = "".join(char if char.isprintable() else " " for char in line[:_LONGEST_LINE])
    return text + ("..." if len(line) > _LONGEST_LINE else "")
