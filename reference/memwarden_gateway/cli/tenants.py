"""`--all-tenants`, for the commands that check or sweep the whole store."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from .connection import Remote, context_for
from .paging import pages

if TYPE_CHECKING:
    from memwarden.protocol import Json

AllTenants: TypeAlias = Annotated[
    bool, typer.Option("--all-tenants", help="Every tenant. Needs a key that is bound to none.")
]


def fetch_checkpoints(remote: Remote, tenant: str | None, all_tenants: bool) -> "Iterator[Json]":
    context, query = context_for("read", tenant), {"all_tenants": all_tenants}
    with remote.client(tenant) as client:
        for page in pages(lambda **place: client.checkpoint_audit(context, query | place)):
            yield from page.checkpoints


def chosen_tenants(remote: Remote, tenant: str | None, all_tenants: bool) -> list[str]:
    """Checkpoints name the tenant that a key is bound to, and those that have a log but no memories."""
    return [signed["document"]["tenant"] for signed in fetch_checkpoints(remote, tenant, all_tenants)]
