from contextlib import closing

import httpx
import pytest

from ...semantic.helpers import MINILM
from . import server


@pytest.fixture(autouse=True)
def _no_ambient_key(monkeypatch):
    for name in ("MGP_LETTA_API_KEY", "LETTA_API_KEY", "LETTA_CUSTOM_HEADERS"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="package")
def embedder():
    from memwarden_gateway.embedding.local import LocalEmbedder

    with closing(LocalEmbedder(MINILM)) as embedder:
        yield embedder


@pytest.fixture(scope="package")
def letta(tmp_path_factory, embedder):
    with server.running(tmp_path_factory.mktemp("letta"), embedder) as running:
        yield running
        assert running.refused_hosts() == []


@pytest.fixture
def plain_options(letta):
    return {"url": letta.url, "api_key": server.PASSWORD}


@pytest.fixture
def embedding_options(letta, plain_options):
    model = {"embedding_endpoint": letta.embeddings_url, "embedding_model": "local", "embedding_dim": 384}
    return plain_options | model


@pytest.fixture
def owner(letta):
    """The account's owner, who uses Letta without the gateway. The account starts with no archive."""
    headers = {"Authorization": f"Bearer {server.PASSWORD}"}
    hooks = {"response": [httpx.Response.raise_for_status]}
    with httpx.Client(base_url=letta.url, headers=headers, event_hooks=hooks, timeout=60, trust_env=False) as http:
        for archive in http.get("/v1/archives/", params={"limit": 10_000}).json():
            http.delete(f"/v1/archives/{archive['id']}")
        yield http
