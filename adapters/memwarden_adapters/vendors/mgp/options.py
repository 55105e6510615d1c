"""The backend's table in the settings file."""

from typing import Annotated

from pydantic import AnyHttpUrl, BaseModel, Field

from ..keys import ApiKey

_HeaderText = Annotated[str, Field(pattern=r"^[!-~]+$")]


class MgpOptions(BaseModel):
    url: AnyHttpUrl
    api_key: ApiKey | None = None
    bearer: bool = False
    tenant: _HeaderText | None = None
    tenant_header: Annotated[str, Field(pattern=r"^[A-Za-z0-9-]+$")] = "MGP-Tenant-Id"
    agent: Annotated[str, Field(min_length=1)] = "memwarden"
    max_memory_bytes: Annotated[int, Field(ge=4096)] = 1024 * 1024

    def headers(self) -> dict[str, str]:
        headers = {self.tenant_header: self.tenant} if self.tenant else {}
        if key := self.api_key and self.api_key.get_secret_value():
            headers |= {"Authorization": f"Bearer {key}"} if self.bearer else {"X-MGP-API-Key": key}
        return headers
