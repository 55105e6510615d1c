"""What a program can send and expect back: routes, their fields, and MCP tools."""

import json
from pkgutil import resolve_name

from memwarden_gateway.settings.mcp import TOOL_SETS

from ...support.published import ROOT
from .facts import NEEDS


def routes():
    """The document is checked against the code by tests/contract."""
    (path,) = (ROOT / "openapi").glob("*.json")
    document = json.loads(path.read_text(encoding="utf-8"))
    surface = {}
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            facts = surface[f"{method.upper()} {path}"] = {each["name"] for each in operation.get("parameters", ())}
            for name, part in {"request": operation.get("requestBody", {}), **operation["responses"]}.items():
                for content in part.get("content", {}).values():
                    facts |= of_schema(content.get("schema", {}), name)
    return surface | _of_components(document)


def dialect_routes():
    from memwarden_gateway.http.dialect_route import DIALECTS

    tables = map(resolve_name, DIALECTS.values())
    return {f"{route.method} {route.pattern}": set() for table in tables for route in table.routes}


def tools():
    surface = {}
    for name, place in TOOL_SETS.items():
        tool_set = resolve_name(place)
        surface |= {f"{name} {resource.uri}": set() for resource in getattr(tool_set, "resources", ())}
        for tool in tool_set.tools:
            surface[f"{name} {tool.name}"] = of_schema(tool.listing().input_schema)
            surface[f"{name} {tool.name}"] |= of_schema(tool.listing().output_schema or {}, "answer", is_reply=True)
            surface[f"{name} {tool.name}"] |= {f"alias {alias}" for alias in getattr(tool, "aliases", ())}
    return surface


def of_schema(schema, at="", is_reply=False):
    """A reply's required field is offered, where a request's is needed."""
    if not isinstance(schema, dict):
        return set()
    values = [*schema.get("enum", ()), *([schema["const"]] if "const" in schema else ())]
    facts = {f"{at}={json.dumps(value)}" for value in values}
    kind = schema.get("$ref", "").rpartition("/")[2] or schema.get("type")
    facts |= {f"{at}:{each}" for each in (kind if isinstance(kind, list) else [kind]) if each}
    facts |= {f"{'always ' if is_reply else NEEDS}{at}.{name}" for name in schema.get("required", ())}
    for name, inner in {**schema.get("$defs", {}), **schema.get("properties", {})}.items():
        facts |= of_schema(inner, f"{at}.{name}", is_reply) or {f"{at}.{name}"}
    for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        facts |= of_schema(inner, at, is_reply)
    return facts | of_schema(schema.get("items"), f"{at}[]", is_reply)


def _of_components(document):
    schemas = document["components"]["schemas"]
    bodies = [each.get("requestBody") for methods in document["paths"].values() for each in methods.values()]
    sent, text = set(), json.dumps(bodies)
    while reached := {name for name in schemas.keys() - sent if f'/schemas/{name}"' in text}:
        sent |= reached
        text = json.dumps([schemas[name] for name in reached])
    return {name: of_schema(schema, is_reply=name not in sent) for name, schema in schemas.items()}
