"""A manifest's dates. Only ISO 8601 order is read, since 01/02/2026 could be either month."""

from __future__ import annotations

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any

from kload.codemap.reading import text


def moment(value: Any) -> str | float | None:
    """A day as YYYY-MM-DD, a date and time as seconds since the epoch, or None for neither."""
    written = text(value)
    try:
        if match := re.fullmatch(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)", written):
            return date(*map(int, match.groups())).isoformat()
        exact = datetime.fromisoformat(written)
        return exact.replace(tzinfo=exact.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def last_fresh_day(validated: Any, max_age_days: Any) -> str | None:
    day = moment(text(validated)[:10])
    try:
        return (date.fromisoformat(str(day)) + timedelta(int(text(max_age_days)))).isoformat()
    except (ValueError, OverflowError):
        return None
