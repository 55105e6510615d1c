"""The keys in a memory's open objects that mean something to the gateway."""

from memwarden.protocol import Json

from ...contract.problems import invalid
from ...ledger.memories.marks import UNMARKED, Marks

DEDUPE_KEY = "mgp:dedupe_key"
CONFLICT_KEY = "memwarden:conflict_key"
SOURCE_PRIORITY = "memwarden:source_priority"
REINFORCEMENT = "memwarden:reinforcement"
CANDIDATE_ID = "memwarden:candidate_id"
TIER = "memwarden:tier"
PINNED = "memwarden:pinned"
IMPORTANCE = "memwarden:importance"
FLAGGED = "memwarden:flagged"
ALWAYS_PROMOTE = "memwarden:always_promote"
SUPERSEDED_BY = "memwarden:superseded_by"
SCREENED = "memwarden:screened"
SCREENED_FIELDS = ("content", "source", "evidence", "evidence_refs", "extensions", "backend_ref")
# These are the gateway's own keys in a reply's `backend_ref`.
CREATOR = "memwarden:creator"
BOUND_TO = "memwarden:bound_to"
DATA_ZONE = "memwarden:data_zone"
DAMAGED = "memwarden:damaged"
REINSTATED = "memwarden:reinstated"
REVIEW_ID = "memwarden:review_id"
UNSEEN_SOURCES = "memwarden:unseen_sources"

_WRITABLE: dict[str, tuple[tuple[type, ...], str]] = {
    DEDUPE_KEY: ((str,), "a string"),
    CONFLICT_KEY: ((str,), "a string"),
    CANDIDATE_ID: ((str,), "a string"),
    SOURCE_PRIORITY: ((int,), "an integer"),
    REINFORCEMENT: ((int, float), "a number"),
    **dict.fromkeys((PINNED, FLAGGED, ALWAYS_PROMOTE), ((bool,), "true or false")),
}


def check_extensions(extensions: Json) -> None:
    for key, value in extensions.items():
        if key in _WRITABLE:
            types, wanted = _WRITABLE[key]
            if type(value) not in types:
                raise invalid(f"extensions.{key}", f"must be {wanted}")
        elif key == TIER:
            if value not in ("short_term", "long_term"):
                raise invalid(f"extensions.{key}", "must be short_term or long_term")
        elif key == IMPORTANCE:
            if type(value) not in (int, float) or not 0 <= value <= 1:
                raise invalid(f"extensions.{key}", "must be a number from 0 to 1")
        elif key == SCREENED:
            if not (isinstance(value, dict) and all(map(_names_fields, value.values()))):
                raise invalid(f"extensions.{key}", "must give, for each kind of credential, the fields that held one")
        elif key.startswith("memwarden:"):
            raise invalid(f"extensions.{key[:100]}", "is not a memwarden: key that a client can set")


def marks_in(extensions: Json | None) -> Marks:
    return Marks(extensions.get(TIER) == "short_term", extensions.get(PINNED) is True) if extensions else UNMARKED


def _names_fields(fields: object) -> bool:
    return isinstance(fields, list) and all(field in SCREENED_FIELDS for field in fields)
