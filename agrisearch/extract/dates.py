"""Dates as people write them."""

import datetime
import re

_CHINESE_DIGITS = str.maketrans("〇○ОΟOo零一二三四五六七八九", "0000000123456789")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_NUMERAL = "[一二三四五六七八九十]{1,3}"
_FORMS = [
    r"(?<!\d)(?P<y>\d{4}) ?[-/.年－／．] ?(?P<m>\d\d?) ?[-/.月－／．] ?(?P<d>\d\d?)(?:(?!\d)|(?=\d\d:))",
    rf"(?P<y>[一二][〇○ОΟOo0零九][〇○ОΟOo0零一二三四五六七八九]{{2}})年(?P<m>{_NUMERAL})月(?P<d>{_NUMERAL})日",
    rf"(?P<m>{_MONTH})\.? (?P<d>\d\d?)(?:st|nd|rd|th)?,? (?P<y>\d{{4}})",
    rf"(?<!\d)(?P<d>\d\d?)[ -](?P<m>{_MONTH})\.?,?[ -](?P<y>\d{{4}})",
    r"(?<!\d)(?P<m>\d\d?)月 ?(?P<d>\d\d?)日?, ?(?P<y>\d{4})",
    r"(?<!\d)(?P<y>\d{4}) (?P<m>\d\d) ?/ ?(?P<d>\d\d)(?!\d)",
    r"民[國国] ?(?P<roc>\d{2,3}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?)",
    r"(?:(?<=[时時][间間][:：])|(?<=日期[:：])) ?(?P<y>\d\d)[-/年](?P<m>\d\d?)[-/月](?P<d>\d\d?)(?!\d)",
    r"(?:^|(?<=[时時][间間][:：])|(?<=日期[:：]))(?P<y>\d{4})(?P<m>\d\d)(?P<d>\d\d)(?=$|[ T])",
]
_PATTERNS = [re.compile(form, re.IGNORECASE) for form in _FORMS]
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)[-/.](\d\d?)[-/.](\d{4})(?!\d)( [\d:]+ ?[AP]M)?")
_MAYBE = re.compile(r"\d\d|年")
_YEARS = range(1900, 2100)


def _number(text: str) -> int:
    if text[:3].lower() in _MONTHS:
        return _MONTHS.index(text[:3].lower()) + 1
    tens, ten, units = text.translate(_CHINESE_DIGITS).partition("十")
    return int(tens or 1) * 10 + int(units or 0) if ten else int(tens)


def _date(match: re.Match[str]) -> datetime.date | None:
    try:
        year = int(match["roc"]) + 1911 if "roc" in match.re.groupindex else _number(match["y"])
        if year < 100:
            year += 2000 if year < 70 else 1900
        return datetime.date(year, _number(match["m"]), _number(match["d"])) if year in _YEARS else None
    except ValueError:
        return None


def _year_last(text: str) -> datetime.date | None:
    """Only a day above 12, or an American AM or PM, tells the day from the month."""
    if match := _YEAR_LAST.search(text):
        one, other, year, american = match.groups()
        orders = [(one, other)] if american and int(one) <= 12 else [(one, other), (other, one)]
        readings = {find_date(f"{year}-{month}-{day}") for month, day in orders} - {None}
        if len(readings) == 1:
            return readings.pop()
    return None


def find_date(text: str) -> datetime.date | None:
    """The first whole date. One that can be read two ways, such as 01/02/2024, is not guessed."""
    if not _MAYBE.search(text):
        return None
    for pattern in _PATTERNS:
        for match in pattern.finditer(text):
            if date := _date(match):
                return date
    return _year_last(text)


def is_date(line: str) -> bool:
    """Whether the line is a date alone, as under a notice's signature."""
    if len(line) > 24:
        return False
    line = "".join(line.split()).strip("()（）[]【】").removesuffix("印发").removesuffix("日")
    return any(pattern.fullmatch(line) or pattern.fullmatch(f"{line}日") for pattern in _PATTERNS[:2])
