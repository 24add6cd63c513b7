"""results.json as Gradescope's "Autograder Specifications" describe it, allowing nothing else."""

from typing import Any, Literal

import msgspec

Visibility = Literal["hidden", "after_due_date", "after_published", "visible"]
Format = Literal["text", "html", "simple_format", "md", "ansi"]


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    score: float | None = None
    max_score: float | None = None
    status: Literal["passed", "failed"] | None = None
    name: str = ""
    name_format: Format = "text"
    number: str = ""
    output: str = ""
    output_format: Format = "text"
    tags: list[str] = []
    visibility: Visibility = "visible"
    extra_data: dict[str, Any] = {}


class Results(msgspec.Struct, forbid_unknown_fields=True):
    # Required, since some entries have no score.
    score: float
    execution_time: float = 0
    output: str = ""
    output_format: Format = "text"
    test_output_format: Format = "text"
    test_name_format: Format = "text"
    visibility: Visibility = "visible"
    stdout_visibility: Visibility = "hidden"
    extra_data: dict[str, Any] = {}
    tests: list[Entry] = []

    def shown(self, visibility):
        return [entry for entry in self.tests if entry.visibility == visibility]

    def text(self, visibility):
        return "\n".join(f"{entry.name}\n{entry.output}" for entry in self.shown(visibility))


def read_results(data):
    return msgspec.json.decode(data, type=Results)
