"""Reads a DSN, and opens connections that are set up as the store needs."""

import json
import re
import zlib
from typing import Any, NamedTuple

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.types.numeric import Int8Dumper, IntLoader

from ..base import Unusable

DEFAULT_SCHEMA = "memwarden"
SILENCE_SECONDS = 20
"""How long a gateway may leave a transaction waiting before it is taken for frozen."""

_URL = re.compile(r"postgres(?:ql)?(?:\+psycopg)?://(.*)", re.DOTALL)
_UNLESS_GIVEN = {
    "connect_timeout": "3",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
    "fallback_application_name": "memwarden",
    "target_session_attrs": "read-write",
}
_SETTINGS = {
    # A check must see every commit that came before its lock was granted.
    "default_transaction_isolation": "read committed",
    "idle_in_transaction_session_timeout": f"{SILENCE_SECONDS}s",
    "lock_timeout": f"{SILENCE_SECONDS + 10}s",
    # Every statement is written for an index. Left to guess, the planner would scan and sort a tenant for each page.
    "plan_cache_mode": "force_generic_plan",
    **{f"enable_{way}": "off" for way in ("seqscan", "bitmapscan", "sort", "material", "hashjoin", "mergejoin")},
    "random_page_cost": "1",
    "jit": "off",
}
_SET_UP = f"""
    SELECT chosen.name, set_config('search_path', quote_ident(chosen.name), false),
        (SELECT count(set_config(key, value, false)) FROM json_each_text(%s)),
        CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', false) END
    FROM (
        SELECT CASE source WHEN 'client' THEN (parse_ident(split_part(setting, ',', 1)))[1] ELSE '{DEFAULT_SCHEMA}' END
        FROM pg_settings WHERE name = 'search_path'
    ) AS chosen (name)
"""


class Connected(NamedTuple):
    connection: psycopg.Connection[Any]
    schema: str

    @property
    def lock_class(self) -> int:
        """The first half of the key of each advisory lock, so that stores in one database do not share any."""
        return zlib.crc32(f"memwarden {self.schema}".encode()) >> 1


def parse_dsn(dsn: str) -> dict[str, Any]:
    """The library's own complaints quote the DSN, so none is passed on."""
    if url := _URL.fullmatch(dsn := dsn.strip()):
        # Part of such a password would be taken for the host, and so appear in an error.
        if re.search("[@/]", url[1].rpartition("@")[0]):
            raise Unusable("in a URL, write an @ or / that is part of a name or password as %40 or %2F")
        dsn = f"postgresql://{url[1]}"
    try:
        given = conninfo_to_dict(dsn)
    except (psycopg.Error, UnicodeError):
        given = {}
    if not given:
        raise Unusable("the DSN is neither postgresql://user:password@host:port/database nor libpq's key=value pairs")
    return {**_UNLESS_GIVEN, **given, "client_encoding": "UTF8"}


def connect(parameters: dict[str, Any]) -> Connected:
    connection = psycopg.connect(**parameters, autocommit=True, prepare_threshold=1)
    try:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            raise Unusable(f"the database's encoding is {encoding}; create one with ENCODING 'UTF8'")
        (row,) = connection.execute(_SET_UP, [json.dumps(_SETTINGS)]).fetchall()
    except BaseException:
        connection.close()
        raise
    connection.prepared_max = 500
    # Otherwise each size of integer has its own prepared statement, and a sum comes back as a Decimal.
    connection.adapters.register_dumper(int, Int8Dumper)
    connection.adapters.register_loader("numeric", IntLoader)
    return Connected(connection, row[0])


def in_one_line(error: BaseException) -> str:
    return " ".join(str(error).partition("\n")[0].split())
