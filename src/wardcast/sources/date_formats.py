"""Infers strptime formats for text dates, where the exported values are unambiguous."""

import re
from collections.abc import Collection
from dataclasses import dataclass

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS.split()) + ")"
_TIME = (
    r"(?:(?P<time_prefix>,? +|[:t])99?(?P<time_separator>[:.])99"
    r"(?:(?P<seconds>(?P=time_separator)99)(?:(?P<fraction_prefix>[.,:])9+)?)?"
    r"(?:(?P<period_prefix> *)[ap]m)?)?"
)
_NUMERIC = re.compile(r"99?(?P<separator>[-/.])99?(?P=separator)(?P<year>9999|99)" + _TIME)
_YEAR_FIRST = re.compile(rf"9999(?P<separator>[-/.])(?:99?|{_MONTH})(?P=separator)99?" + _TIME)
_DAY_THEN_NAME = re.compile(rf"99?(?P<separator>[-/. ]?){_MONTH}(?P=separator)(?P<year>9999|99)" + _TIME)
_NAME_THEN_DAY = re.compile(rf"{_MONTH}(?P<separator>[-/]| +)99?(?P<year_prefix>[-/]|,? +)9999" + _TIME)
# Twelve digits could also be a two-digit year with seconds.
_COMPACT = re.compile(r"(?!9{12}$)9{8}(?P<time_prefix>[t ]?)(?P<time>9999|999999|99:99|99:99:99)")


@dataclass(frozen=True)
class DatePattern:
    """The values of a column that have one `mask`: the value in lower case, with every digit replaced by 9.

    `is_day_first` and `is_month_first` are true if some value is valid only in that order.
    `is_century_certain` is true if every two-digit year is in 01 to 49, unlike placeholder or shifted dates.
    """

    column: str
    mask: str
    is_day_first: bool
    is_month_first: bool
    is_century_certain: bool


def infer_date_formats(
    column: str,
    table_patterns: Collection[DatePattern],
    export_patterns: Collection[DatePattern],
    date_format: str | None,
) -> list[str]:
    """Return the formats of `column`. A value that matches none of them is left for staging to report.

    The order of day and month is `date_format`'s if that is set. Otherwise it comes from the narrowest scope
    that has a day over 12: the column, its table, or the export. A scope with both orders gives no format.
    """
    column_patterns = [pattern for pattern in table_patterns if pattern.column == column]
    scopes = (column_patterns, table_patterns, export_patterns)
    # Staging takes the century of a birth from year_of_birth.
    is_century_certain = column == "birth_datetime" or all(
        pattern.is_century_certain for pattern in column_patterns
    )
    formats = {
        _infer_format(pattern.mask, scopes, date_format, is_century_certain) for pattern in column_patterns
    }
    # %Y also matches two digits, so %y is tried first.
    return sorted(filter(None, formats), key=lambda text: ("%y" not in text, text))


def _infer_format(
    mask: str, scopes: Collection[Collection[DatePattern]], date_format: str | None, is_century_certain: bool
) -> str | None:
    if match := _COMPACT.fullmatch(mask):
        time = match["time"].replace("99", "%H", 1).replace("99", "%M", 1).replace("99", "%S")
        return f"%Y%m%d{match['time_prefix'].upper()}{time}"
    if match := _YEAR_FIRST.fullmatch(mask):
        date = match["separator"].join(["%Y", _format_month(match), "%d"])
    elif match := _NAME_THEN_DAY.fullmatch(mask):
        date = f"{_format_month(match)}{match['separator']}%d{match['year_prefix']}%Y"
    elif match := _DAY_THEN_NAME.fullmatch(mask):
        year = "%Y" if match["year"] == "9999" else "%y"
        date = match["separator"].join(["%d", _format_month(match), year])
        is_overridden = "%b" in (date_format or "").lower()
        if year == "%y" and date != date_format and (is_overridden or not is_century_certain):
            return None
    elif (match := _NUMERIC.fullmatch(mask)) and (numeric_date := _infer_order(match, scopes, date_format)):
        date = numeric_date
    else:
        return None
    return re.sub(" +", " ", date + _format_time(match))


def _infer_order(
    match: re.Match[str], scopes: Collection[Collection[DatePattern]], date_format: str | None
) -> str | None:
    separator = match["separator"]
    if date_format:
        year = "%Y" if match["year"] == "9999" else "%y"
        return date_format if sorted(date_format.split(separator)) == sorted(["%d", "%m", year]) else None
    if match["year"] == "99":
        return None
    for scope in scopes:
        patterns = [
            pattern
            for pattern in scope
            if (pattern_match := _NUMERIC.fullmatch(pattern.mask))
            and pattern_match.group("separator", "year") == (separator, "9999")
        ]
        is_day_first = any(pattern.is_day_first for pattern in patterns)
        is_month_first = any(pattern.is_month_first for pattern in patterns)
        if is_day_first and is_month_first:
            return None
        if is_day_first or is_month_first:
            return separator.join(["%d", "%m", "%Y"] if is_day_first else ["%m", "%d", "%Y"])
    return None


def _format_month(match: re.Match[str]) -> str:
    if match["month"] is None:
        return "%m"
    return "%b" if len(match["month"]) == 3 else "%B"


def _format_time(match: re.Match[str]) -> str:
    if match["time_prefix"] is None:
        return ""
    has_period = match["period_prefix"] is not None
    fields = ["%I" if has_period else "%H", "%M", *(["%S"] if match["seconds"] else [])]
    fraction = f"{match['fraction_prefix']}%f" if match["fraction_prefix"] else ""
    period = f"{match['period_prefix']}%p" if has_period else ""
    return match["time_prefix"].upper() + match["time_separator"].join(fields) + fraction + period
