"""`memwarden retention due` and `retention sweep`."""

from collections import Counter
from typing import TYPE_CHECKING

import typer

from .connection import DEFAULT_AGENT, DEFAULT_SUBJECT, ApiKey, AsJson, Connection, DataDir, Remote, Tenant, Url
from .output import print_json, print_table, say, warn
from .tenants import AllTenants, chosen_tenants

if TYPE_CHECKING:
    from memwarden.protocol import Json
    from memwarden.protocol._proof import RetentionItem

app = typer.Typer(no_args_is_help=True, help="Expire and purge memories by the gateway's retention periods.")

_NO_PERIODS = "No retention periods are set: see --retention-expire-after and --retention-purge-after of `serve`."


@app.command()
def due(
    tenant: Tenant = None,
    all_tenants: AllTenants = False,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Show what a sweep would expire, purge or skip. With --json, one JSON object a line."""
    _run(Connection(url, api_key, data_dir, tenant, as_json), all_tenants, is_dry_run=True)


@app.command()
def sweep(
    tenant: Tenant = None,
    all_tenants: AllTenants = False,
    url: Url = None,
    api_key: ApiKey = None,
    data_dir: DataDir = None,
    as_json: AsJson = False,
) -> None:
    """Expire and purge what is due, now. With --json, one JSON object a line."""
    _run(Connection(url, api_key, data_dir, tenant, as_json), all_tenants, is_dry_run=False)


def _run(connection: Connection, all_tenants: bool, *, is_dry_run: bool) -> None:
    from memwarden import PolicyContextBuilder

    counts: Counter[str] = Counter()

    def walk(remote: Remote) -> bool:
        for tenant in chosen_tenants(remote, connection.tenant, all_tenants):
            caller = PolicyContextBuilder(DEFAULT_AGENT, subject_id=DEFAULT_SUBJECT, tenant_id=tenant)
            context = caller.build("read" if is_dry_run else "purge")
            query: Json | None = {}
            with remote.client(tenant, timeout=120) as client:
                while query is not None:
                    page = (client.list_retention_due if is_dry_run else client.sweep_retention)(context, query).data
                    if not page.has_periods:
                        return False
                    _print_items(tenant, page.items, connection.as_json)
                    counts.update("skip" if item.outcome == "skipped" else item.action for item in page.items)
                    query = {"pagination_token": page.next_token} if page.next_token else None
        return True

    if not connection.run_across_tenants(walk):
        warn(_NO_PERIODS)
    elif not connection.as_json:
        words = (
            "Would expire {:,}, purge {:,} and skip {:,}." if is_dry_run else "Expired {:,}, purged {:,}, skipped {:,}."
        )
        say(words.format(counts["expire"], counts["purge"], counts["skip"]))


def _print_items(tenant: str, items: "list[RetentionItem]", as_json: bool) -> None:
    if as_json:
        for item in items:
            print_json({"tenant": tenant, **item.to_wire()})
    elif items:
        say(f"Tenant {tenant}")
        rows = [
            (
                item.memory_id,
                item.action + (f", and {item.derivatives} derived" if item.derivatives else ""),
                item.rule,
                item.due_at[:19].replace("T", " "),
                item.outcome + (f": {item.reason}" if item.reason else ""),
            )
            for item in items
        ]
        print_table(("Memory", "Action", "Rule", "Due (UTC)", "Outcome"), rows, whole=("Memory",))
