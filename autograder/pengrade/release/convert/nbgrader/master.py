"""Put an Otter master together from an nbgrader source."""

from pengrade.errors import PengradeError
from pengrade.release.convert.parts import Converted, Source


def convert_nbgrader(source: Source) -> Converted:
    raise PengradeError(f"{source.path} is an nbgrader source, which cannot be converted yet.")
