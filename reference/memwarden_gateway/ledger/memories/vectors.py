"""One vector for each served memory, and the model that the store is indexed with.

In format 1 a vector has length 1. SQLite holds it as little-endian float32. PostgreSQL holds it as `real[]`, which
pgvector can read in place, so the table is the same with the extension or without.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    ARRAY,
    REAL,
    LargeBinary,
    Table,
    Text,
    and_,
    bindparam,
    delete,
    func,
    literal_column,
    select,
    text,
)

from memwarden_adapters.router import HOLDING
from memwarden_adapters.sql.base import SqlDatabase
from memwarden_adapters.sql.database import Database
from memwarden_adapters.sql.session import Session, Statement, among, matching, upsert

from .. import meta
from ..tables import catalog, key, metadata, required

_MODEL = "embedding_model"
_FORMAT = 1

vectors = Table(
    "vectors",
    metadata,
    key("tenant"),
    key("memory_id"),
    *required(Text, "model"),
    *required(LargeBinary, "body_hash"),
    *required(LargeBinary().with_variant(ARRAY(REAL), "postgresql"), "vector"),
)


class StoredModel(NamedTuple):
    name: str
    digest: str
    dimensions: int
    format: int = _FORMAT

    @property
    def key(self) -> str:
        """Vectors are comparable when this is equal. A folder may be renamed, so the name is left out."""
        return hashlib.sha256(f"{self.format} {self.digest} {self.dimensions}".encode()).hexdigest()[:16]


class VectorRow(NamedTuple):
    tenant: str
    memory_id: str
    model: str
    body_hash: bytes
    vector: bytes | str
    """From `VectorForm.encode`."""


_c, _v = catalog.c, vectors.c
IS_SERVED = _c.backend != literal_column(f"'{HOLDING}'")
WITH_VECTORS = catalog.outerjoin(
    vectors,
    and_(*(_v[name] == _c[name] for name in ("tenant", "memory_id", "body_hash")), _v.model == bindparam("model")),
)
_PUT = Statement(upsert(vectors, replacing=["model", "body_hash", "vector"]))
_DROPPING = delete(vectors).where(*matching(vectors, "tenant"), among(_v.memory_id, "ids"))
_DROP = Statement(_DROPPING)
_DROP_FOREIGN = Statement(_DROPPING.where(_v.model != bindparam("model")))
_PGVECTOR_SCHEMA = Statement(
    text(
        "SELECT extnamespace::regnamespace::text FROM pg_extension "
        "WHERE extname = 'vector' AND has_schema_privilege(extnamespace, 'USAGE')"
    )
)


class VectorForm:
    """How one kind of database holds a vector."""

    def __init__(self, database: SqlDatabase) -> None:
        self.is_array = not isinstance(database, Database)
        stored = func.array_send(_v.vector) if self.is_array else _v.vector
        served = select(_c.handle, stored).select_from(WITH_VECTORS).where(*matching(catalog, "tenant"), IS_SERVED)
        self._load = Statement(served.where(among(_c.memory_id, "ids")))

    def encode(self, vector: NDArray[np.float32]) -> bytes | str:
        if self.is_array:
            return "{" + ",".join(map("{:.9g}".format, vector.tolist())) + "}"
        return vector.astype("<f4").tobytes()

    def load(
        self, session: Session, tenant: str, model: str, ids: Iterable[str]
    ) -> dict[str, NDArray[np.float32] | None]:
        """By the handle of each memory that is still served."""
        rows = session.all(self._load, tenant=tenant, model=model, ids=session.listed(ids))
        return {handle: None if stored is None else self._decode(stored) for handle, stored in rows}

    def _decode(self, stored: bytes) -> NDArray[Any]:
        # PostgreSQL sends a header of five words, then each number after its length.
        return np.frombuffer(stored, ">f4")[6::2] if self.is_array else np.frombuffer(stored, "<f4")


def stored_model(session: Session) -> StoredModel | None:
    stored = meta.get(session, _MODEL)
    return StoredModel(**json.loads(stored)) if stored else None


def is_indexed_with(session: Session, model: str) -> bool:
    stored = stored_model(session)
    return stored is not None and stored.key == model


def store_model(session: Session, model: StoredModel) -> None:
    meta.put(session, _MODEL, json.dumps(model._asdict()))


def put(session: Session, rows: Sequence[VectorRow]) -> None:
    session.run_many(_PUT, rows)


def drop(session: Session, tenant: str, ids: Iterable[str]) -> None:
    session.run(_DROP, tenant=tenant, ids=session.listed(ids))


def drop_those_of_other_models(session: Session, tenant: str, model: str, ids: Iterable[str]) -> None:
    session.run(_DROP_FOREIGN, tenant=tenant, model=model, ids=session.listed(ids))


def pgvector_schema(session: Session) -> str | None:
    """Quoted where it needs to be."""
    row = session.first(_PGVECTOR_SCHEMA)
    return row[0] if row else None


def cosines(
    session: Session, schema: str, tenant: str, partition: str, model: str, query: bytes | str
) -> dict[str, float | None]:
    """By the handle of each memory that the partition serves. It needs pgvector, in `schema`."""
    return dict(session.all(_cosines(schema), tenant=tenant, partition=partition, model=model, query=query))


@cache
def _cosines(schema: str) -> Statement:
    schema = schema.replace(":", r"\:")
    # As a subquery it is worked out once, not for each row.
    query = f"(SELECT CAST(CAST(:query AS real[]) AS {schema}.vector))"
    asked = text(f"{schema}.inner_product(CAST(vectors.vector AS {schema}.vector), {query})")
    return Statement(
        select(_c.handle, asked).select_from(WITH_VECTORS).where(*matching(catalog, "tenant", "partition"), IS_SERVED)
    )
