"""A model behind an OpenAI-compatible endpoint."""

import asyncio
import hashlib
from collections.abc import Sequence
from http import HTTPStatus

import httpx
from pydantic import BaseModel, ValidationError

from memwarden_adapters.embedder import PROBE, EmbeddingFailed, ModelIdentity, ModelUnavailable, Vectors, unit_rows

_TEXT_REFUSED = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_MOST_DIMENSIONS = 16_000
_MOST_BYTES_A_TEXT = 40 * _MOST_DIMENSIONS
_LONGEST_REST_SECONDS = 60


class _Item(BaseModel):
    index: int
    embedding: list[float]


class _Answer(BaseModel):
    data: list[_Item]


class _Outage(EmbeddingFailed):
    """Waiting may cure it."""


class RemoteEmbedder:
    is_remote = True

    def __init__(self, url: str, name: str, key: str | None, timeout_seconds: float) -> None:
        given = httpx.URL(url)
        self._url = given.copy_with(path=given.path.rstrip("/").removesuffix("/embeddings") + "/embeddings")
        self._timeout_seconds = timeout_seconds
        self._client = httpx.AsyncClient(headers={"Authorization": f"Bearer {key}"} if key else {}, timeout=None)
        place = self._url.copy_with(userinfo=b"", query=None)
        self.identity = ModelIdentity(name, hashlib.sha256(f"{place} {name}".encode()).hexdigest(), 0)

    async def connect(self, last_known: ModelIdentity | None = None) -> None:
        """Learns the size of the vectors. During an outage, `last_known` will do if it is this model's."""
        try:
            dimensions = (await self.embed([PROBE])).shape[1]
        except EmbeddingFailed as error:
            if not (isinstance(error, _Outage) and last_known and last_known.digest == self.identity.digest):
                raise ModelUnavailable(str(error)) from None
            dimensions = last_known.dimensions
        self.identity = self.identity._replace(dimensions=dimensions)

    async def embed(self, texts: Sequence[str]) -> Vectors:
        try:
            async with asyncio.timeout(self._timeout_seconds):
                body = await self._post(texts)
        except TimeoutError:
            raise _Outage(f"the endpoint did not answer within {self._timeout_seconds:g} seconds") from None
        except httpx.HTTPError as error:
            raise _Outage(f"the endpoint could not be reached ({type(error).__name__})") from None
        return await asyncio.to_thread(self._read, body, len(texts))

    async def close(self) -> None:
        await self._client.aclose()

    async def _post(self, texts: Sequence[str]) -> bytearray:
        asked = {"model": self.identity.name, "input": list(texts), "encoding_format": "float"}
        async with self._client.stream("POST", self._url, json=asked) as response:
            if not response.is_success:
                raise _refusal(response)
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > _MOST_BYTES_A_TEXT * len(texts):
                    raise EmbeddingFailed("the endpoint's answer is too large")
            return body

    def _read(self, body: bytearray, count: int) -> Vectors:
        try:
            items = sorted(_Answer.model_validate_json(body).data, key=lambda item: item.index)
        except ValidationError:
            raise EmbeddingFailed("the endpoint's answer is not a list of embeddings") from None
        if [item.index for item in items] != list(range(count)):
            raise EmbeddingFailed("the endpoint did not give one vector for each text")
        expected = self.identity.dimensions or min(len(items[0].embedding), _MOST_DIMENSIONS)
        if wrong := {len(item.embedding) for item in items} - {expected}:
            raise EmbeddingFailed(f"the endpoint gave a vector of {min(wrong)} numbers, not {expected}")
        return unit_rows([item.embedding for item in items])


def _refusal(response: httpx.Response) -> EmbeddingFailed:
    """The body is left out, since it may quote a text."""
    message = f"the endpoint answered {response.status_code}"
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or response.is_server_error:
        wait = response.headers.get("Retry-After", "")
        # Being told to slow down says nothing of the texts, so it always brings a rest.
        seconds = float(wait) if wait.isdecimal() else 0 if response.is_server_error else 1
        return _Outage(message, retry_after=min(seconds, _LONGEST_REST_SECONDS))
    return EmbeddingFailed(message, blames_text=response.status_code in _TEXT_REFUSED)
