"""Which foreign records have been adopted, and where a partition's adopted records are searched for."""

from collections.abc import Iterable

from sqlalchemy import Table, Text, delete, insert, select

from memwarden_adapters.adoption import Foreign
from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from ..hashing import Hasher
from ..tables import key, metadata, required

# The one key that does not lead with the tenant, since it is what keeps a record from having two. A row outlives its
# memory, whose record may still be awaiting removal.
adoptions = Table("adoptions", metadata, key("record"), *required(Text, "tenant"))
# A place may name its owner, so it goes when they are erased.
places = Table("adopted_places", metadata, key("tenant"), key("partition"), key("place"))

_ADOPTERS = Statement(select(adoptions).where(among(adoptions.c.record, "records")))
_CLAIM = Statement(insert(adoptions))
_ADD_PLACE = Statement(upsert(places))
_PLACES = Statement(select(places.c.place).where(*matching(places, "tenant"), among(places.c.partition, "partitions")))
_DROP_PLACES = Statement(delete(places).where(*matching(places, "tenant", "partition")))


def record_of(hasher: Hasher, foreign: Foreign) -> str:
    """The backend's name is left out, so that a second name for one account gives no second claim."""
    return hasher.digest("adopted", ascii(foreign.memory_id), ascii(foreign.handle)).hex()


def adopters(session: Session, records: Iterable[str]) -> dict[str, str]:
    """The tenant of each record that has one."""
    return dict(session.all(_ADOPTERS, records=session.listed(records)))


def claim(session: Session, tenant: str, records: Iterable[str]) -> None:
    """Fails if a record has been claimed meanwhile, as it can be where tenants commit side by side."""
    # In order, so that two such commits cannot each wait for the other.
    session.run_many(_CLAIM, [(record, tenant) for record in sorted(records)])


def add_places(session: Session, tenant: str, by_partition: Iterable[tuple[str, str]]) -> None:
    session.run_many(_ADD_PLACE, [(tenant, partition, place) for partition, place in by_partition])


def places_of(session: Session, tenant: str, partitions: Iterable[str]) -> list[str]:
    return sorted({row[0] for row in session.all(_PLACES, tenant=tenant, partitions=session.listed(partitions))})


def drop_places(session: Session, tenant: str, partition: str) -> None:
    session.run(_DROP_PLACES, tenant=tenant, partition=partition)
