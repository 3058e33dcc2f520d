"""Lengths of time as people write them."""

import math
import re

from glyphnas.errors import InputError

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*"


def parse_duration(text: str | None) -> float:
    """The seconds in `90s`, `20m` or `1h30m`; no limit for None. A bare number is ambiguous."""
    if text is None:
        return math.inf
    spelled = str(text).strip().lower()
    seconds = sum(float(count) * UNITS[unit[0]] for count, unit in re.findall(_PART, spelled))
    if not re.fullmatch(f"({_PART})+", spelled) or not seconds:
        raise InputError(f"time {text}: expected a length with its unit, such as 90s, 20m or 1h30m")
    return seconds


def format_duration(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}h{minutes:02}m" if hours else f"{minutes}m{seconds:02}s"
