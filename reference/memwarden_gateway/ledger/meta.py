"""Named values that belong to the whole store."""

from sqlalchemy import delete, select

from memwarden_adapters.sql.session import Session, Statement, matching, upsert

from .tables import meta

SECRET = "hash_secret"
SERVING_BACKEND = "serving_backend"
ROUTER_MEMBERS = "router_members"
SCRUB_OWED = "scrub_owed"
LAST_PROBE = "last_probe"

_GET = Statement(select(meta.c.value).where(*matching(meta, "name")))
_PUT = Statement(upsert(meta, replacing=["value"]))
_PUT_IF_ABSENT = Statement(upsert(meta))
_CLEAR = Statement(delete(meta).where(*matching(meta, "name", "value")))


def scrub_owed_by(member: str) -> str:
    """Set while a router's member has yet to make up a scrub that it missed."""
    return f"{SCRUB_OWED}:{member}"


def get(session: Session, name: str) -> str | None:
    row = session.first(_GET, name=name)
    return row[0] if row else None


def put(session: Session, name: str, value: str) -> None:
    session.run(_PUT, name=name, value=value)


def settle(session: Session, name: str, proposed: str) -> str:
    """Returns the value that the first process to get here proposed."""
    session.run(_PUT_IF_ABSENT, name=name, value=proposed)
    return get(session, name) or proposed


def clear_if(session: Session, name: str, value: str) -> None:
    session.run(_CLEAR, name=name, value=value)
