"""Which databases a store opens in, and what is said of the others."""

import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from memwarden_adapters.sql import tables as content_tables
from memwarden_adapters.sql.base import Unusable
from memwarden_adapters.sql.postgres.connecting import parse_dsn
from memwarden_gateway.ledger import tables as ledger_tables
from memwarden_gateway.settings import SettingsError

from ..support.agents import in_parallel
from ..support.postgres import PASSWORD, free_port, sql
from ..support.servers import clean_environment


@pytest.fixture
def start(start_gateway):
    return lambda dsn: start_gateway(adapter="postgres", postgres_dsn=dsn)


def refusal(start, dsn):
    with pytest.raises(SettingsError, match=r"^Cannot open the store in PostgreSQL: [^\n]*$") as raised:
        start(dsn)
    assert PASSWORD not in str(raised.value)
    return str(raised.value)


def test_every_form_of_dsn_opens_one_store_even_all_at_once(start, postgres_dsn):
    url = urlsplit(postgres_dsn)
    pairs = f"host={url.hostname} port={url.port} dbname={url.path[1:]} user={url.username} password='{url.password}'"
    urls = [postgres_dsn.replace("postgresql", scheme, 1) for scheme in ("postgres", "postgresql+psycopg")]
    gateways = in_parallel(start, [postgres_dsn, pairs, *urls])
    gateways[0].agent().write()
    assert [gateway.agent().found("tea") for gateway in gateways] == [["Ana likes tea"]] * 4


@pytest.mark.parametrize(
    "dsn",
    [
        "hunter2",
        " ",
        "password=hunter2 hunter2",
        "mysql://ana:hunter2@127.0.0.1:1/db",
        "postgresql://ana:hunter2%zz@127.0.0.1:1/db",
        "postgresql://ana:hunter2%ff@127.0.0.1:1/db",
        "postgresql://ana:x@hunter2@127.0.0.1:1/db",
        "postgresql://ana:hunter2/x@127.0.0.1:1/db",
        "postgresql://ana:hunter2@[::1/db",
    ],
)
def test_a_malformed_dsn_is_refused_without_being_quoted(dsn):
    with pytest.raises(Unusable) as raised:
        parse_dsn(dsn)
    assert "hunter2" not in str(raised.value)


def test_a_database_that_cannot_be_used_is_explained_in_one_line(start, postgres_server, postgres_dsn, new_database):
    sql(postgres_dsn, f"DROP ROLE IF EXISTS guest; CREATE ROLE guest LOGIN PASSWORD '{PASSWORD}'")
    cases = {
        postgres_dsn.replace(f":{postgres_server.port}/", f":{free_port()}/"): "Connection refused",
        postgres_dsn.replace(PASSWORD, PASSWORD + "x"): "password authentication failed",
        postgres_dsn + "_absent": "does not exist",
        postgres_dsn.replace("//memwarden:", "//guest:"): "permission denied for database",
        new_database("ENCODING 'LATIN1' TEMPLATE template0"): "encoding is LATIN1",
    }
    for dsn, cause in cases.items():
        assert cause in refusal(start, dsn)


def test_other_programs_tables_are_left_alone(start, postgres_dsn):
    theirs = ("meta", "catalog", "alembic_version")
    for table in theirs:
        sql(postgres_dsn, f"CREATE TABLE {table} AS SELECT '0001' AS version_num")
    assert start(postgres_dsn).agent().write().status == 200
    assert "alembic_version, catalog, meta" in refusal(start, f"{postgres_dsn}?options=-csearch_path%3Dpublic")
    assert [sql(postgres_dsn, f"SELECT * FROM public.{table}") for table in theirs] == [[("0001",)]] * 3


def test_a_search_path_chooses_the_schema(start, postgres_dsn):
    default, chosen = start(postgres_dsn), start(f"{postgres_dsn}?options=-csearch_path%3D%22Staging%22,memwarden")
    memory_id = chosen.agent().write().id
    assert (default.agent().found("tea"), chosen.agent(key=default.admin_key).get(memory_id).status) == ([], 401)
    assert sql(postgres_dsn, 'SELECT memory_id FROM "Staging".catalog') == [(memory_id,)]


def test_a_store_from_a_later_release_is_refused(start, postgres_dsn):
    start(postgres_dsn).sql("UPDATE alembic_version SET version_num = '9999'")
    assert "later release" in refusal(start, postgres_dsn)


@pytest.mark.parametrize(("given", "used"), [("off", "on"), ("remote_apply", "remote_apply")])
def test_no_default_of_the_database_weakens_a_commit(start, postgres_dsn, given, used):
    for setting in (f"synchronous_commit = {given}", "default_transaction_isolation = 'repeatable read'"):
        sql(postgres_dsn, f"ALTER DATABASE {urlsplit(postgres_dsn).path[1:]} SET {setting}")
    query = "SELECT current_setting('synchronous_commit'), current_setting('transaction_isolation')"
    assert start(postgres_dsn).sql(query) == [(used, "read committed")]


def test_the_migrations_build_the_tables_that_the_code_expects(start, postgres_dsn):
    with start(postgres_dsn).gateway.services.ledger.database.schema_connection() as connection:
        expected = [ledger_tables.metadata, content_tables.metadata]
        context = MigrationContext.configure(connection, opts={"compare_type": False})
        assert compare_metadata(context, expected) == []
    collations = "SELECT collation_name FROM information_schema.columns WHERE table_schema = 'memwarden'"
    assert set(sql(postgres_dsn, f"{collations} AND data_type = 'text'")) == {("C",)}


def test_only_the_postgres_adapter_needs_its_extra(tmp_path, start_process):
    without_psycopg = "import sys; sys.modules['psycopg'] = None; from memwarden_gateway.cli import main; main()"
    command = (sys.executable, "-c", without_psycopg)
    assert start_process(command=command).agent().write().status == 200
    dsn = ("--postgres-dsn", f"postgresql://127.0.0.1:{free_port()}/db", "--data-dir", tmp_path / "other")
    for arguments in (("serve", "--port", "0", "--adapter", "postgres"), ("audit", "verify")):
        failed = subprocess.run([*command, *arguments, *dsn], capture_output=True, text=True, env=clean_environment())
        assert (failed.returncode, failed.stderr.count("\n"), "extra 'postgres'" in failed.stderr) == (2, 1, True)
