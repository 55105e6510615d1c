"""The schemas that `mgp-gateway` 0.1.1 publishes, read from the environment that `make test` gives it."""

import json
from functools import cache
from pathlib import Path

import jsonschema_rs

from memwarden_gateway.contract.json_schemas import published_models, schema_of

ROOT = Path(__file__).parents[2]
REFERENCE_ENVIRONMENT = ROOT / ".venv-reference"

STEMS = {
    **{name: f"{name}-memory" for name in ("write", "search", "get", "update", "expire", "revoke", "delete", "purge")},
    "write/batch": "write-batch",
    "audit/query": "audit-query",
    **{name: name for name in ("export", "import", "sync")},
    "tasks/get": "get-task",
    "tasks/cancel": "cancel-task",
    "initialize": "initialize",
    "capabilities": "capabilities",
}

_models = cache(published_models)


@cache
def published_schemas():
    files = list(REFERENCE_ENVIRONMENT.glob("lib/*/site-packages/schemas/*.schema.json"))
    assert files, "mgp-gateway is not installed: run `make test`"
    return {file.name.removesuffix(".schema.json"): json.loads(file.read_text()) for file in files}


@cache
def published_validator(name):
    registry = jsonschema_rs.Registry([(schema["$id"], schema) for schema in published_schemas().values()])
    return jsonschema_rs.validator_for(published_schemas()[name], registry=registry, validate_formats=True)


@cache
def our_validator(name):
    """From the models, which another test holds equal to the checked-in files."""
    schema = schema_of(_models()[name])
    return jsonschema_rs.validator_for(schema, validate_formats=True)


def check_reply(operation, status, body):
    """Every reply in the suite passes through here."""
    if status >= 400:
        our_validator("error.response").validate(body)
        published_validator("response-envelope").validate(body)
        return
    our_validator(f"{operation.replace('/', '-')}.response").validate(body)
    if operation in STEMS:
        published_validator(f"{STEMS[operation]}.response").validate(body)
