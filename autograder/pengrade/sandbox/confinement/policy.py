"""How strictly a caller needs code to be confined."""

from typing import Literal, TypeAlias

from pengrade.errors import PengradeError

# "required": Landlock and seccomp, or a refusal.
# "if available": for the instructor's own code, which may also run where there is neither.
# "second user": for root alone in a container with one lane, having closed its own folders.
#     Workers become `nobody` under seccomp, and Landlock is added where the kernel has it.
Policy: TypeAlias = Literal["required", "if available", "second user"]


def refusal(reason: str) -> PengradeError:
    return PengradeError(
        f"Student code cannot be confined here: {reason}. "
        "Grade in a container instead, with `pengrade grade --container`."
    )
