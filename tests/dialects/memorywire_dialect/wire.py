"""The routes, with each reply checked against the schemas and models that memorywire ships."""

import json
from functools import cache
from importlib.resources import files

from jsonschema import Draft202012Validator
from memorywire import models

from memwarden.memorywire import MemwardenStore

DAY = 86_400
MACHINE = {
    "name": "Book a flight",
    "initial": "searching",
    "states": ["searching", "paying", "done"],
    "transitions": [
        {"trigger": "pick", "source": "searching", "dest": "paying", "conditions": ["has_seat"]},
        {"trigger": "pay", "source": "paying", "dest": "done"},
        {"trigger": "restart", "source": "*", "dest": "searching"},
    ],
}


@cache
def schema(name):
    text = (files("memorywire") / "schemas" / f"{name}.json").read_text(encoding="utf-8-sig")
    return Draft202012Validator(json.loads(text))


def store_for(gateway, tenant, **options):
    # Loading the certificate authorities would be most of a test's time.
    return MemwardenStore(gateway.url, tenant=tenant, verify=False, **options)


def contents(hits):
    return [hit.content for hit in hits]


class Wire:
    def __init__(self, gateway, tenant, agent="assistant", key=None):
        self.gateway, self.agent = gateway, agent
        self.headers = {"MGP-Tenant-Id": tenant, **({"X-MGP-API-Key": key} if key else {})}

    def post(self, operation, **fields):
        body = json.dumps({"agent_id": self.agent, **fields})
        return self.gateway.http.post(f"/memorywire/{operation}", content=body, headers=self.headers)

    def call(self, operation, **fields):
        response = self.post(operation, **fields)
        assert response.status_code == 200, response.text
        getattr(models, f"{operation.title()}Response").model_validate_json(response.text, strict=True)
        if operation in ("remember", "recall", "forget"):
            schema(f"operations/{operation}.response").validate(response.json())
        return response.json()

    def refusal(self, operation, **fields):
        response = self.post(operation, **fields)
        assert response.status_code >= 400, response.text
        return response.status_code, response.json()["error"]["message"]

    def remember(self, content, **fields):
        self.gateway.clock.advance(0.001)
        return self.call("remember", content=content, **{"type": "semantic", **fields})["id"]

    def hits(self, query, **fields):
        return self.call("recall", query=query, **fields)["results"]

    def ids(self, query, **fields):
        return [hit["id"] for hit in self.hits(query, **fields)]

    def scores(self, query, **fields):
        return {hit["id"]: hit["score"] for hit in self.hits(query, **fields)}
