"""Gone means gone: what is left in a stopped gateway's files or tables."""

import re

import psycopg
from psycopg import sql

from .views import SECRET


def secrets_in_store(settings):
    texts = _rows(settings["postgres_dsn"]) if "postgres_dsn" in settings else _files(settings["data_dir"])
    return {secret for text in texts for secret in re.findall(SECRET, text)}


def _files(folder):
    return [path.read_text("latin-1") for path in folder.rglob("*") if path.is_file()]


def _rows(dsn):
    with psycopg.connect(dsn) as connection:
        tables = connection.execute("SELECT schemaname, relname FROM pg_stat_user_tables").fetchall()
        queries = [sql.SQL("SELECT t::text FROM {} t").format(sql.Identifier(*table)) for table in tables]
        return [row for query in queries for (row,) in connection.execute(query)]
