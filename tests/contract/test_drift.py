"""The checked-in contract is exactly what the models generate."""

import json

import pytest
from jsonschema import Draft202012Validator

from memwarden_gateway.contract.generate import generated_files
from memwarden_gateway.contract.openapi_document import openapi_document

from ..support.published import ROOT, our_validator
from .mutation import places


@pytest.fixture(scope="module")
def generated():
    return generated_files()


def test_the_checked_in_files_are_the_generated_ones(generated):
    files = (file for folder in ("schemas", "openapi") for file in (ROOT / folder).rglob("*") if file.is_file())
    checked_in = {file.relative_to(ROOT).as_posix(): file.read_text(encoding="utf-8") for file in files}

    drifted = sorted(name for name in {*checked_in, *generated} if checked_in.get(name) != generated.get(name))
    assert not drifted, "run `make contract`, and remove any file that it does not write"


def test_every_schema_is_valid_2020_12(generated):
    schemas = [json.loads(text) for name, text in generated.items() if name.startswith("schemas/")]

    assert len(schemas) > 20
    for schema in schemas:
        assert schema["$schema"] == Draft202012Validator.META_SCHEMA["$id"]
        Draft202012Validator.check_schema(schema)


def test_every_reference_resolves_inside_its_own_file(generated):
    for name, text in generated.items():
        nodes = {"/".join(["#", *map(str, path)]): node for path, node in places(json.loads(text))}
        references = {node for pointer, node in nodes.items() if pointer.endswith("/$ref")}
        assert references <= nodes.keys(), name


def test_the_examples_in_the_api_docs_are_valid_requests():
    operations = [methods["post"] for methods in openapi_document()["paths"].values() if "post" in methods]

    assert len(operations) > 10
    for operation in operations:
        example = operation["requestBody"]["content"]["application/json"]["example"]
        assert our_validator(f"{operation['operationId']}.request").is_valid(example), operation["operationId"]
