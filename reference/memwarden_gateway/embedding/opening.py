"""Opens the model that the settings name."""

import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from pydantic import AnyHttpUrl

from memwarden_adapters.embedder import Embedder, ModelIdentity, ModelUnavailable

from ..settings import Settings, SettingsError

_QUIET = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_DISABLE_PROGRESS_BARS")


@asynccontextmanager
async def open_embedder(settings: Settings, last_known: ModelIdentity | None = None) -> AsyncIterator[Embedder]:
    name = settings.embedding_model
    assert name is not None
    async with AsyncExitStack() as opened:
        try:
            if settings.embedding_url:
                from .remote import RemoteEmbedder

                url, key = str(AnyHttpUrl(settings.embedding_url)), settings.embedding_api_key
                remote = RemoteEmbedder(url, name, key, settings.embedding_timeout_seconds)
                opened.push_async_callback(remote.close)
                await remote.connect(last_known)
                embedder: Embedder = remote
            else:
                embedder = _open_local(name, opened)
        except ModelUnavailable as error:
            raise SettingsError(f"Cannot use --embedding-model {name}: {error}") from None
        yield embedder


def _open_local(name: str, opened: AsyncExitStack) -> Embedder:
    # The libraries read these when they are imported.
    os.environ.update(dict.fromkeys(_QUIET, "1"))
    try:
        from .local import LocalEmbedder
    except ImportError as error:
        raise ModelUnavailable(f"{error.name} is missing: pip install 'memwarden[semantic]'") from None
    local = LocalEmbedder(name)
    opened.callback(local.close)
    return local
