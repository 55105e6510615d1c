"""The `memwarden` command. Commands import what they need when run, so that `--help` is quick."""

from typing import Annotated

import typer

from . import audit, backup, compliance, history, keys, memories, policy, retention, review, serve, subjects, transfer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(serve.serve)
app.command()(memories.remember)
app.command()(memories.recall)
app.command()(memories.forget)
app.command()(transfer.export)
app.command("import")(transfer.import_)
app.command()(transfer.migrate)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(compliance.compliance)
app.add_typer(audit.app, name="audit")
for topic in (keys, policy, review, history, subjects, retention):
    topic.register(app)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from memwarden import __version__

        print(f"memwarden {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Govern what AI agents remember."""


def main() -> None:
    app(prog_name="memwarden")
