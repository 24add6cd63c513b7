"""What `grade` remembers between runs besides results. Losing it loses no grade."""

from pathlib import Path

import msgspec

from pengrade.system.files import replacing

_FILE_NAME = ".runs.json"


class Ledger(msgspec.Struct):
    # The SUBMISSIONS path that each hand-in last came from, by its identity.
    sources: dict[str, str] = {}
    # Each hand-in's stamp and the digest of what was then read, so that it is not read again.
    digests: dict[str, tuple[str, str]] = {}
    # Only while a run is unfinished: the scores before it, by entry id. None is no score.
    scores_before: dict[int, dict[str, float] | None] | None = None

    @property
    def unfinished(self) -> bool:
        return self.scores_before is not None

    @classmethod
    def load(cls, grades: Path) -> "Ledger":
        try:
            return msgspec.json.decode((grades / _FILE_NAME).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return cls()

    def save(self, grades: Path) -> None:
        with replacing(grades / _FILE_NAME) as draft:
            draft.write_bytes(msgspec.json.encode(self))
