"""What the client tells a new lane. Workers inherit it, so it must hold no secret."""

from msgspec import Struct

from pengrade.records import Limits
from pengrade.sandbox.confinement.policy import Policy


class LaneSetup(Struct):
    policy: Policy
    limits: Limits
    preload: tuple[str, ...]
    by_hand: list[str]
    # The names of the handout's files, whose content follows this message.
    files: list[str]
    wall_seconds: float


class LaneRefusal(Struct):
    """Why a lane cannot start. One that can answers None."""

    reason: str
    unwatchable: dict[str, str] = {}
