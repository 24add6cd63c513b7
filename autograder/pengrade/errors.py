"""The failures that pengrade explains to its user instead of showing a traceback."""


class PengradeError(Exception):
    """A command cannot go on. The message names the cause and, where there is one, the fix."""


class BusyError(PengradeError):
    """Nothing is wrong with what was asked, and it may work later."""


class UnsettledError(PengradeError):
    """Some work waits for a person, who may choose to go on without settling it."""


class UngradableError(PengradeError):
    """One submission cannot be graded. It gets a row with this cause, and the batch goes on."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}" if advice else cause)
        # Without the advice, which is meant for a student.
        self.cause = cause


class UnwatchableError(PengradeError):
    """Some `by_hand` entries name nothing whose calls can be watched. `reasons` is by entry."""

    def __init__(self, reasons: dict[str, str]) -> None:
        self.reasons = reasons

    def __str__(self) -> str:
        return " ".join(self.reasons.values())
