"""Writes `schemas/` and `openapi/` under the current folder. `make contract` runs it."""

import json
from pathlib import Path

from .json_schemas import published_models, schema_of
from .openapi_document import openapi_document


def generated_files() -> dict[str, str]:
    documents = {f"schemas/{stem}.schema.json": schema_of(model) for stem, model in published_models().items()}
    documents["openapi/memwarden.openapi.json"] = openapi_document()
    return {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}


if __name__ == "__main__":
    for name, text in generated_files().items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
