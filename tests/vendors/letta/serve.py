"""Runs in Letta's own environment: makes its tables, and serves it on a port with no way out of this machine."""

import os
import sys
from pathlib import Path


def refuse_other_hosts(event, arguments):
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in ("127.0.0.1", b"127.0.0.1"):
        with Path("refused-hosts").open("a") as refused:
            print(host, file=refused)
        raise OSError(f"{host} is not loopback")


def make_tables():
    """The wheel has no migrations."""
    import sqlalchemy
    from letta.orm import Base

    url = sqlalchemy.make_url(os.environ["LETTA_PG_URI"]).set(drivername="postgresql+pg8000", query={})
    with sqlalchemy.create_engine(url).begin() as connection:
        connection.exec_driver_sql("CREATE EXTENSION vector")
        Base.metadata.create_all(connection)
        connection.exec_driver_sql("CREATE SEQUENCE message_numbers")
        connection.exec_driver_sql("ALTER TABLE messages ALTER sequence_id SET DEFAULT nextval('message_numbers')")


def main():
    sys.addaudithook(refuse_other_hosts)
    import nltk
    import uvicorn

    # Letta fetches a sentence splitter at every start, which only its file uploads use.
    nltk.download = lambda *_, **__: False
    from letta.server.rest_api.app import app

    make_tables()
    # uvloop would connect without telling the hook.
    uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), loop="asyncio", access_log=False)


if __name__ == "__main__":
    main()
