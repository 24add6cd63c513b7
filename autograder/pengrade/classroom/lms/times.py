"""Read a date and time as people type one, or say why it could mean two things."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

_ALL_NUMBERS = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d\d")
# How their names begin in English, Dutch, French, German, Italian, Portuguese and Spanish.
_MONTHS = (
    *("jan|ene|gen", "feb|fev", "mar|maa|mrt", "apr|avr|abr", "may|mai|mei|mag", "jun|juin|giu"),
    *("jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|out|ott", "nov", "dec|dez|dic"),
)
# As Moodle writes one: "Freitag, 1. Januar 2027, 10:00", or "viernes, 1 de enero de 2027, 10:00".
_IN_WORDS = re.compile(r"^\D*(\d\d?)(?:\.|er)? (?:de )?([^\W\d]+)\.? (?:de )?(\d{4})\D+?(?=\d\d?:)")
# Whatever the text leaves out differs between the two readings.
_FILLERS = (datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 3))


def read_time(text: str, zone: tzinfo | None, *, day_first: bool | None) -> datetime:
    """The time in `zone`, which a time with no offset is taken to be in. Raises `ValueError`."""
    numbers = _ALL_NUMBERS.search(text)
    if numbers and day_first is None:
        first, second = int(numbers[1]), int(numbers[3])
        if first != second and max(first, second) <= 12:
            raise ValueError(
                f"in {text!r} either the day or the month may come first. "
                "Set day_first = true or false in the late policy"
            )
    named_zones = []

    def by_offset(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is None:
            named_zones.extend([name] if name else [])
            return None
        return timezone(timedelta(seconds=offset)) if offset else UTC

    # dateutil reads GMT+1 as POSIX does, which is the opposite of what people mean.
    plain = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", " ", _IN_WORDS.sub(_in_numbers, text))
    try:
        moment, other = (
            parser.parse(
                plain, default=filler, dayfirst=bool(numbers and day_first), tzinfos=by_offset
            )
            for filler in _FILLERS
        )
    except (ValueError, OverflowError):
        moment, other = _FILLERS
    if moment != other:
        raise ValueError(f"{text!r} is not a full date and time, such as 2027-01-15 23:59")
    local = in_zone(moment, zone)
    if named_zones and named_zones[0] != local.tzname():
        raise ValueError(f"{named_zones[0]} in {text!r} is not the late policy's timezone")
    return local


def months_named(text: str) -> list[int]:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return [at for at, names in enumerate(_MONTHS, 1) if re.search(rf"\b({names})", plain)]


def _in_numbers(date: re.Match[str]) -> str:
    months = months_named(date[2])
    return f"{date[3]}-{months[0]:02}-{date[1]:0>2} " if len(months) == 1 else date[0]


def in_zone(moment: datetime, zone: tzinfo | None) -> datetime:
    if zone is None:
        return moment
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
