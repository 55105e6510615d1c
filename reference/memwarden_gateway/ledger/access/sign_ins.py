"""The console's sessions, and the sign-in links that have been used. Each is a row of `meta` until it runs out."""

import json
from typing import NamedTuple

from sqlalchemy import bindparam, delete, select, update

from memwarden_adapters.sql.session import Session, Statement

from .. import meta
from ..tables import meta as table

_PREFIX, _PAST_PREFIX = "sign_in:", "sign_in;"
_FORMAT = 1

_THIS = table.c.name == bindparam("of_name")
_ALL = Statement(select(table.c.name, table.c.value).where(table.c.name.between(bindparam("low"), bindparam("high"))))
_REPLACE = Statement(update(table).where(_THIS).values(value=bindparam("new_value")))
_REMOVE = Statement(delete(table).where(_THIS))


class SignIn(NamedTuple):
    expires_at: int
    secret_hash: str = ""
    """Of the key that it stands for. A used link has none."""
    tenant: str = ""


def get(session: Session, name: str) -> SignIn | None:
    value = meta.get(session, _PREFIX + name)
    return None if value is None else _read(value)


def add(session: Session, name: str, sign_in: SignIn) -> None:
    meta.put(session, _PREFIX + name, _written(sign_in))


def replace(session: Session, name: str, sign_in: SignIn) -> None:
    """One that has ended meanwhile stays ended."""
    session.run(_REPLACE, of_name=_PREFIX + name, new_value=_written(sign_in))


def remove(session: Session, name: str) -> None:
    session.run(_REMOVE, of_name=_PREFIX + name)


def remove_expired(session: Session, now: int) -> None:
    for name, value in session.all(_ALL, low=_PREFIX, high=_PAST_PREFIX):
        if _read(value).expires_at <= now:
            session.run(_REMOVE, of_name=name)


def _written(sign_in: SignIn) -> str:
    return json.dumps({"format": _FORMAT, **sign_in._asdict()})


def _read(value: str) -> SignIn:
    fields = json.loads(value)
    return SignIn(*(fields[name] for name in SignIn._fields))
