"""The options that several commands take."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import typer

DEFAULT_SUBJECT = "me"
DEFAULT_AGENT = "memwarden-cli"

Url: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_URL", help="The gateway. Default: where `serve` would listen.")
]
ApiKey: TypeAlias = Annotated[
    str | None, typer.Option(envvar="MGP_API_KEY", help="Default: admin.key, for a gateway on this machine.")
]
DataDir: TypeAlias = Annotated[Path | None, typer.Option(help="The gateway's data folder, which holds admin.key.")]
Tenant: TypeAlias = Annotated[str | None, typer.Option(envvar="MGP_TENANT", help="Default: the tenant `default`.")]
SubjectId: TypeAlias = Annotated[str, typer.Option(envvar="MGP_SUBJECT", help="The user to act for.")]
Agent: TypeAlias = Annotated[str, typer.Option(envvar="MGP_AGENT", help="The agent to act as.")]
AsJson: TypeAlias = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Kind: TypeAlias = Annotated[
    Literal["user", "agent", "org", "task", "session", "custom"],
    typer.Option(case_sensitive=False, help="The subject's kind."),
]
Reason: TypeAlias = Annotated[str | None, typer.Option(help="Kept in the audit log.")]
