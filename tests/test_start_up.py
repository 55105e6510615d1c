"""What a command does not need, it does not import. That is what keeps `--help` and the start quick."""

import re
import subprocess
import sys

import pytest
from alembic.script import ScriptDirectory
from typer.testing import CliRunner

from memwarden_gateway.cli import app, commands
from memwarden_gateway.ledger import migrations

from .support.published import ROOT

SERVER_ONLY = {"sqlalchemy", "uvicorn", "starlette", "cedarpy", "numpy"}
RARELY_NEEDED = {"alembic", "fastapi", "httpx", "jwt", "jsonschema", "mcp", "psycopg", "detect_secrets", "onnxruntime"}
# Lists the modules when the command ends, or when the gateway gets SIGTERM and has stopped.
LISTING = """
import atexit, pathlib, sys
listing = pathlib.Path(sys.argv.pop(1))
atexit.register(lambda: listing.write_text(" ".join(sys.modules)))
from memwarden_gateway.cli import main
main()
"""


@pytest.fixture
def listed(tmp_path):
    class Listed:
        command = (sys.executable, "-c", LISTING, tmp_path / "modules")

        def packages(self):
            return {name.partition(".")[0] for name in (tmp_path / "modules").read_text().split()}

    return Listed()


def test_the_list_of_commands_imports_only_typer(listed):
    done = subprocess.run([*listed.command, "--help"], capture_output=True, text=True, check=True)
    assert re.findall(r"^  ([a-z][a-z-]*)  ", done.stdout, re.MULTILINE) == list(commands.COMMANDS)
    assert "typer" in listed.packages()
    assert not listed.packages() & {"rich", "pydantic", "memwarden", *SERVER_ONLY, *RARELY_NEEDED}


def test_a_client_command_imports_nothing_of_the_server(listed):
    subprocess.run([*listed.command, "recall", "--help"], capture_output=True, check=True)
    assert not listed.packages() & (SERVER_ONLY | RARELY_NEEDED)


def test_a_gateway_on_a_current_store_serves_without_the_rarely_needed_libraries(listed, start_process):
    first = start_process()
    first.agent().write()
    first.stop()
    gateway = start_process(command=listed.command)
    assert gateway.http.get("/readyz").status_code == gateway.http.get("/mgp/capabilities").status_code == 200
    assert gateway.agent().found("tea")
    gateway.stop()
    assert "uvicorn" in listed.packages()
    assert not listed.packages() & RARELY_NEEDED


@pytest.mark.parametrize("name", commands.COMMANDS)
def test_each_command_is_listed_with_its_own_summary(name):
    summary = commands.load(name).help.partition("\n\n")[0]
    assert " ".join(summary.split()) == commands.COMMANDS[name][1]
    assert f"{name} [OPTIONS]" in CliRunner().invoke(app, [name, "--help"]).stdout


def test_no_arguments_list_the_commands_and_a_misspelt_one_gets_a_suggestion():
    assert "Store a statement." in CliRunner().invoke(app, []).stdout
    misspelt = CliRunner().invoke(app, ["recal"])
    assert misspelt.exit_code == 2 and "Did you mean 'recall'?" in misspelt.stderr


def test_the_files_of_the_migrations_are_named_after_their_revisions():
    scripts = ScriptDirectory(ROOT / "reference/memwarden_gateway/ledger/migrations").walk_revisions()
    assert migrations.revisions() == [script.revision for script in scripts][::-1]


def test_the_api_docs_and_their_assets_are_served_on_demand(start_gateway):
    http = start_gateway().http
    assets = re.findall(r'"(/static-offline-docs/[^"]+)"', http.get("/", follow_redirects=True).text)
    assert [http.get(asset).status_code for asset in assets] == [200] * 3
    for reply, status in ((http.get("/static-offline-docs/none"), 404), (http.post("/docs"), 405)):
        assert (reply.status_code, reply.json()["error"]["details"]["reason"]) == (status, "no_such_route")
