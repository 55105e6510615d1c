"""The calls to LanceDB, all of which block. A table for each partition bounds a scrub and keeps word counts apart."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias

import lancedb
import pyarrow as pa
from lancedb.expr import col, lit
from lancedb.index import FTS
from lancedb.query import MatchQuery

from ...embedder import ModelIdentity, Vectors
from ...interface import Record, Stored
from ...syncing import sync
from .folder import Folder

# LanceDB's builders change type with their arguments, which its annotations do not follow.
_Table: TypeAlias = Any
# By key and memory id, each from 0 to 1.
Scores: TypeAlias = dict[tuple[str, str], float]

_COLUMNS = ("key", "memory_id", "text", "body")
_SCHEMA = pa.schema([(name, pa.large_string()) for name in _COLUMNS])
_WORDS = FTS(base_tokenizer="icu/split", stem=True, remove_stop_words=True, max_token_length=None, num_workers=1)
# Every write adds a version and a file, and each makes reads slower until they are merged.
MOST_VERSIONS = 24
# Merging leaves a full file alone, so its cost does not grow with the table.
_COMPACTION = {"target_rows_per_fragment": 2048}
_CACHE_BYTES = 64 << 20

# It warns of other readers and writers, which the folder's locks keep out.
warnings.filterwarnings("ignore", r"optimize\(cleanup_older_than=0\)", module=__name__)


class Found(NamedTuple):
    by_words: Scores
    by_meaning: Scores


class Tables:
    def __init__(self, folder: Folder, model: ModelIdentity | None) -> None:
        self._folder = folder
        # Each model has a column of its own, so that vectors of two can never be compared.
        self._vector: Any = model and pa.field(f"vector_{model.digest[:32]}", pa.list_(pa.float32(), model.dimensions))
        session = lancedb.Session(index_cache_size_bytes=_CACHE_BYTES, metadata_cache_size_bytes=_CACHE_BYTES)
        self._database: Any = lancedb.connect(folder.root, session=session)

    def add(self, partition: str, records: Sequence[Record], vectors: Vectors | None) -> None:
        rows = pa.table({name: [getattr(record, name) for record in records] for name in _COLUMNS}, _SCHEMA)
        if vectors is not None:
            rows = self._with_vectors(rows, vectors)
        with self._writing(partition) as table:
            table.merge_insert("key").when_not_matched_insert_all().execute(rows)

    def remove(self, partition: str, keys: Sequence[str]) -> None:
        if self.present(partition, keys):
            with self._writing(partition, leaves_traces=True) as table:
                table.delete(col("key").isin(list(keys)))

    def present(self, partition: str, keys: Sequence[str]) -> bool:
        with self._reading(partition) as table:
            return table is not None and table.count_rows(col("key").isin(list(keys)).to_sql()) > 0

    def bodies(self, partition: str, keys: Sequence[str]) -> Mapping[str, str]:
        with self._reading(partition) as table:
            return {} if table is None else _bodies(table, keys)

    def page(self, partition: str, after: str, limit: int) -> list[Stored]:
        with self._reading(partition) as table:
            if table is None:
                return []
            later = table.search().where(col("key") > lit(after)).select(["key"]).to_arrow()
            keys = later.sort_by("key")["key"][:limit].to_pylist()
            bodies = _bodies(table, keys) if keys else {}
        return [Stored(handle=key, key=key, body=bodies[key]) for key in keys]

    def search(self, partition: str, words: str, vector: Vectors | None, floor: float, limit: int | None) -> Found:
        found = Found({}, {})
        with self._reading(partition) as table:
            if table is None or not (size := table.count_rows()):
                return found
            limit = min(limit or size, size)
            if words:
                # BM25 grows with a table's size. In units of a word that only one row has, tables can be compared.
                unit = math.log(1 + (size - 0.5) / 1.5)
                query = table.search(MatchQuery(words, "text")).limit(limit)  # type: ignore[call-arg]
                found.by_words.update((row, score / (score + unit)) for row, score in _scored(query, "_score"))
            if vector is not None and self._has_vectors(table):
                query = table.search(vector, self._vector.name).distance_type("cosine").limit(limit)
                near = _scored(query.distance_range(upper_bound=1 - floor), "_distance")
                found.by_meaning.update((row, min(1 - distance, 1.0)) for row, distance in near)
        return found

    def unembedded(self, partition: str, limit: int) -> dict[str, str]:
        """The texts, by key, of some rows that have no vector from this model."""
        with self._reading(partition) as table:
            if table is None:
                return {}
            query = table.search().select(["key", "text"]).limit(limit)
            if self._has_vectors(table):
                query = query.where(f"{self._vector.name} IS NULL")
            return {row["key"]: row["text"] for row in query.to_list()}

    def set_vectors(self, partition: str, keys: Sequence[str], vectors: Vectors) -> None:
        rows = self._with_vectors(pa.table({"key": pa.array(keys, pa.large_string())}), vectors)
        with self._writing(partition) as table:
            table.merge_insert("key").when_matched_update_all().execute(rows)

    def scrub(self, partition: str) -> bool:
        """Deleting only masks a row, and compaction may pass over its file. So the live rows are written anew."""
        with self._folder.locked(partition, alone=True):
            if not self._folder.is_unscrubbed(partition):
                return True
            if (old := self._open(partition)) is not None:
                # Other models' vectors go too, unless this process has no model to replace them with.
                kept = [*_COLUMNS, self._vector.name] if self._has_vectors(old) else old.schema.names
                rows = old.search().select(kept).to_batches()
                with self._folder.syncing(partition):
                    name = self._folder.table_name(partition)
                    table = self._database.create_table(name, rows, schema=rows.schema, mode="overwrite")
                    table.create_index("text", config=_WORDS, replace=True)
                self._drop_old_versions(partition, table)
            # Versions are dropped by age, so one outlives this if the clock was set back.
            if is_clean := self._folder.versions(partition) <= 1:
                self._folder.clear_scrub(partition)
            return is_clean

    def _open(self, partition: str) -> _Table | None:
        # Opened for each call, since a handle that is kept does not see what other processes do.
        if not self._folder.versions(partition):
            return None
        return self._database.open_table(self._folder.table_name(partition))

    @contextmanager
    def _reading(self, partition: str) -> Iterator[_Table | None]:
        with self._folder.locked(partition, alone=False):
            yield self._open(partition)

    @contextmanager
    def _writing(self, partition: str, *, leaves_traces: bool = False) -> Iterator[_Table]:
        folder = self._folder
        with folder.locked(partition, alone=True):
            leaves_traces |= folder.is_unscrubbed(partition)
            # A write that is cut short leaves a file that no version names.
            folder.owe_scrub(partition)
            if folder.versions(partition) >= MOST_VERSIONS:
                self._compact(partition)
            with folder.syncing(partition):
                yield self._prepared(partition)
            if not leaves_traces:
                folder.clear_scrub(partition)

    def _prepared(self, partition: str) -> _Table:
        if (table := self._open(partition)) is None:
            self._folder.path_of(partition).mkdir(mode=0o700, exist_ok=True)
            sync([self._folder.root])
            schema = _SCHEMA.append(self._vector) if self._vector else _SCHEMA
            table = self._database.create_table(self._folder.table_name(partition), schema=schema)
        if not table.list_indices():
            table.create_index("text", config=_WORDS)
        if self._vector and not self._has_vectors(table):
            table.add_columns(self._vector)
        return table

    def _compact(self, partition: str) -> None:
        table: _Table = self._open(partition)
        with self._folder.syncing(partition):
            table.optimize(cleanup_older_than=timedelta(days=36500), compaction_options=_COMPACTION)
        self._drop_old_versions(partition, table)

    def _drop_old_versions(self, partition: str, table: _Table) -> None:
        """Only once the newest is synced, and under the lock: nobody else is reading or writing any."""
        with self._folder.syncing(partition):
            table.optimize(cleanup_older_than=timedelta(0), delete_unverified=True, compaction_options=_COMPACTION)

    def _has_vectors(self, table: _Table) -> bool:
        return self._vector is not None and self._vector.name in table.schema.names

    def _with_vectors(self, rows: pa.Table, vectors: Vectors) -> pa.Table:
        return rows.append_column(self._vector, pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]))


def _bodies(table: _Table, keys: Sequence[str]) -> dict[str, str]:
    rows = table.search().where(col("key").isin(list(keys))).select(["key", "body"]).to_list()
    return {row["key"]: row["body"] for row in rows}


def _scored(query: Any, measure: str) -> Iterator[tuple[tuple[str, str], float]]:
    columns = query.select(["key", "memory_id", measure]).to_arrow().to_pydict()
    return zip(zip(columns["key"], columns["memory_id"], strict=True), columns[measure], strict=True)
