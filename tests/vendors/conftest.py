import os
from contextlib import closing

import pytest

from ..semantic.helpers import MINILM

os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


@pytest.fixture(scope="session")
def minilm():
    from memwarden_gateway.embedding.local import LocalEmbedder

    with closing(LocalEmbedder(MINILM)) as embedder:
        yield embedder
