"""Altair's mark for a property that is not set, which tests tell by its identity."""

from altair import Undefined

from pengrade.sandbox.wire.kinds import Kind, State

KINDS = {"undefined": Kind(type(Undefined), lambda _: (), lambda: Undefined)}
STATES: dict[type, State] = {}
