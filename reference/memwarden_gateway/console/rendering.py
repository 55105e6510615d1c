"""The templates' environment. Everything is escaped, and a name that is not defined is an error."""

import json
import shlex
from datetime import UTC, datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined

from memwarden import __version__

from ..clock import SECOND, parse_time

ROOT = "/console"
_UNITS = (("year", 365 * 86_400), ("month", 30 * 86_400), ("day", 86_400), ("hour", 3600), ("minute", 60))


def url(path: str, /, **query: Any) -> str:
    """Of a path below /console. Values that are None or empty are left out."""
    given = {name: value for name, value in query.items() if value is not None and value != ""}
    return f"{ROOT}{path}?{urlencode(given, doseq=True)}" if given else f"{ROOT}{path}"


def pretty_json(value: Any) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def utc(timestamp: str) -> str:
    moment = datetime.fromtimestamp(parse_time(timestamp) // SECOND, UTC)
    return f"{moment.date().isoformat()} {moment:%H:%M:%S} UTC"


def ago(timestamp: str, now: int) -> str:
    seconds = (now - parse_time(timestamp)) // SECOND
    for unit, length in _UNITS:
        if count := abs(seconds) // length:
            return f"{counted(count, unit)} ago" if seconds > 0 else f"in {counted(count, unit)}"
    return "just now"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def words(name: str) -> str:
    return name.replace("_", " ")


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(url=url, version=__version__)
    templates.filters.update(pretty_json=pretty_json, utc=utc, ago=ago, counted=counted, words=words)
    templates.filters.update(number="{:,}".format, shell_word=shlex.quote)
    return templates
