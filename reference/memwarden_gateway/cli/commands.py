"""The list of commands. Only the one that is run is imported, and listing them imports none."""

from pkgutil import resolve_name
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

# Each command's function or group in this package, and the first paragraph of its help.
COMMANDS = {
    "serve": ("serve:serve", "Run the gateway. Flags outrank MGP_* variables, which outrank memwarden.toml."),
    "demo": ("demo:demo", "Try the console on a throwaway gateway with invented data."),
    "console": (
        "console:console",
        "Print a link that signs an admin in to the console. It works once, within 15 minutes.",
    ),
    "remember": ("memories:remember", "Store a statement."),
    "recall": ("memories:recall", "Search a subject's memories, and those shared across the tenant."),
    "forget": (
        "memories:forget",
        "Purge a memory, its earlier versions and whatever was derived from it. This cannot be undone.",
    ),
    "sidecar": ("sidecar:sidecar", "Give a runtime recall and commit over local HTTP."),
    "mcp": ("mcp:app", "Serve memory to an MCP client on standard input and output."),
    "export": ("transfer:export", "Write memories as JSON Lines, one a line."),
    "import": ("transfer:import_", "Check a file of memories, then load it. Repeating an import is safe."),
    "migrate": (
        "transfer:migrate",
        "Copy every memory from another gateway into the one at --url, and count what arrived.",
    ),
    "adopt": (
        "adoption:adopt",
        "Govern the memories that a Mem0, Zep or Letta account already holds, where they are. Repeating it is safe.",
    ),
    "doctor": (
        "doctor:doctor",
        "Check each backend, and compare what it holds with the catalog. Changes nothing. Exits with 1 on a problem.",
    ),
    "backup": (
        "backup:backup",
        "Copy a sqlite, file or graph store, with its audit log, into one archive. The gateway may be running.",
    ),
    "restore": ("backup:restore", "Check a backup, and put it in a data folder that no gateway is using."),
    "compliance": (
        "compliance:compliance",
        "Check any MGP gateway from outside, in throwaway tenants. Exits with 1 if a check fails.",
    ),
    "history": ("history:history", "Show a memory's versions, who wrote each, and the memories that it is linked to."),
    "rollback": ("history:rollback", "Store an earlier version of a memory again, as its newest."),
    "reinstate": ("history:reinstate", "Make an expired, revoked or deleted memory active again."),
    "recover": (
        "recovery:recover",
        "Find what a bad run stored and who saw it, quarantine it, and bring back what it replaced.",
    ),
    "ai-memory": ("ai_memory:app", "Keep a project's .ai-memory files and agent instructions in step."),
    "audit": ("audit:app", "Read and check the audit log."),
    "keys": ("keys:app", "Create, list and revoke a tenant's API keys."),
    "policy": ("policy:app", "Check a policy, and see why it decides as it does."),
    "review": ("review:app", "Decide on writes, updates and endings that are held."),
    "subject": ("subjects:app", "Give or erase all that is held on a person."),
    "hold": ("holds:app", "Legal holds, which block purge and erasure."),
    "receipt": ("receipts:app", "Check the receipt of an erasure."),
    "retention": ("retention:app", "Expire and purge memories by the gateway's retention periods."),
}


def load(name: str) -> Any:
    found = resolve_name(f"{__package__}.{COMMANDS[name][0]}")
    parent = typer.Typer(pretty_exceptions_enable=False)
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name)
    else:
        parent.command(name)(found)
    return get_group(parent).commands[name]


class LazyGroup(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, (_, summary) in COMMANDS.items():
            self.add_command(TyperCommand(name, short_help=summary))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in COMMANDS:
            self.add_command(load(args[0]))
        return super().resolve_command(ctx, args)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        # Importing Rich would double the time. Typer expects the help to be printed here, as Rich's is.
        plain = ctx.make_formatter()
        super(TyperGroup, self).format_help(ctx, plain)
        print(plain.getvalue(), end="")
