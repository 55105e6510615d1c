"""The keys in a memory's open objects that mean something to the gateway."""

from memwarden.protocol import Json

from ..contract.problems import invalid

DEDUPE_KEY = "mgp:dedupe_key"
CONFLICT_KEY = "memwarden:conflict_key"
SOURCE_PRIORITY = "memwarden:source_priority"
REINFORCEMENT = "memwarden:reinforcement"
CANDIDATE_ID = "memwarden:candidate_id"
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
}


def check_extensions(extensions: Json) -> None:
    for key, value in extensions.items():
        if key in _WRITABLE:
            types, wanted = _WRITABLE[key]
            if type(value) not in types:
                raise invalid(f"extensions.{key}", f"must be {wanted}")
        elif key == SCREENED:
            if not (isinstance(value, dict) and all(map(_names_fields, value.values()))):
                raise invalid(f"extensions.{key}", "must give, for each kind of credential, the fields that held one")
        elif key.startswith("memwarden:"):
            raise invalid(f"extensions.{key[:100]}", "is not a memwarden: key that a client can set")


def _names_fields(fields: object) -> bool:
    return isinstance(fields, list) and all(field in SCREENED_FIELDS for field in fields)
