"""`--all-tenants`, for the commands that check or sweep the whole store."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from .connection import DEFAULT_AGENT, DEFAULT_SUBJECT, Remote

if TYPE_CHECKING:
    from memwarden.protocol import Json

AllTenants: TypeAlias = Annotated[
    bool, typer.Option("--all-tenants", help="Every tenant. Needs a key that is bound to none.")
]


def fetch_checkpoints(remote: Remote, tenant: str | None, all_tenants: bool) -> "Iterator[Json]":
    from memwarden import PolicyContextBuilder

    context = PolicyContextBuilder(DEFAULT_AGENT, subject_id=DEFAULT_SUBJECT, tenant_id=tenant).build("read")
    query: Json = {"all_tenants": all_tenants}
    with remote.client(tenant) as client:
        while True:
            page = client.checkpoint_audit(context, query).data
            yield from page.checkpoints
            if not page.next_token:
                return
            query["pagination_token"] = page.next_token


def chosen_tenants(remote: Remote, tenant: str | None, all_tenants: bool) -> list[str]:
    """Checkpoints name the tenant that a key is bound to, and those that have a log but no memories."""
    return [signed["document"]["tenant"] for signed in fetch_checkpoints(remote, tenant, all_tenants)]
