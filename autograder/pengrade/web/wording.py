"""Advice that was written for the command line, as a page has to put it."""

import re

from flask import g

_ON_ANY_PAGE = {
    "as --assignment": "as the assignment's title",
    "use --assignment": "type its title above",
    " until --show-hidden": "",
    "no --late policy": "no late policy",
    "in `pengrade review`": "under Needs a person",
}
# The first that fits is used, so the particular come before the general.
_ON_THE_SITE = {
    r"`pengrade grade` is still running on .*, or was stopped\. Let it finish, or run it again": (
        "The class is still being graded, or that was stopped. Let it finish, or grade it again"
    ),
    r"Let `pengrade serve` run until its queue is empty": "Wait until the queue is empty",
    r"Run `pengrade grade`( on them| on this gradebook)? again": "Use “Grade again” under Grading",
    r"`pengrade grade` has not": "Grading has not",
    r"`pengrade review [^`]*`": "that homework's pages",
    r" Grade each into its own folder, with `[^`]*`\.": "",
    r"as --roster": "as the LMS's sheet",
    r"a --roster": "an LMS's sheet",
    r"add --from canvas": "set “From” to Canvas",
    r"leave out --from": "leave “From” unset",
    r"--from folder": "to a plain folder",
    # The closing lines of `grade`, which name files on the server.
    r"(?s)\n\nScores {4}.*": "",
}


def worded(words: str) -> str:
    for option, instead in _ON_ANY_PAGE.items():
        words = words.replace(option, instead)
    for pattern, instead in _ON_THE_SITE.items() if "account" in g else ():
        words = re.sub(pattern, instead, words)
    return words
