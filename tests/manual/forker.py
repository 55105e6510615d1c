"""Imports the gateway once, and forks for each command. A new interpreter for each would take minutes in all.

Run with a socket's path. `stand_in.py` is the client.
"""

import ast
import asyncio
import gc
import json
import os
import socket
import socketserver
import sys
import traceback
from importlib import import_module
from pathlib import Path

from memwarden_gateway import cli
from memwarden_gateway.cli import commands, connection

_USED_OFTEN = (
    "memwarden_gateway.http.server",
    "memwarden_gateway.http.app",
    "alembic.command",
    "rich.table",
    "memwarden._client",
    "memwarden_gateway.mcp_server.stdio",
    "uvloop",
    "httpcore",
)


def keep_to(ports):
    allowed = {(host, port) for host in ("127.0.0.1", "localhost") for port in ports}

    def refuse_others(event, arguments):
        if event in ("socket.bind", "socket.connect"):
            address = arguments[1][:2]
        elif event == "socket.getaddrinfo":
            address = arguments[:2]
        else:
            return
        if address not in allowed:
            raise RuntimeError(f"{address} is not one of this test's addresses")

    sys.addaudithook(refuse_others)


def run_python(file):
    code = compile(Path(file).read_text(), file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if awaitable := eval(code, {"__name__": "__main__"}):
        asyncio.run(awaitable)


class Command(socketserver.StreamRequestHandler):
    def handle(self):
        _, streams, _, _ = socket.recv_fds(self.request, 1, 3)
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        sys.argv, folder, environment = json.loads(self.rfile.readline())
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        keep_to([int(port) for port in environment["OWN_PORTS"].split()])
        self.wfile.write(b"%d\n" % os.getpid())
        code = 0
        try:
            run_python(sys.argv[1]) if Path(sys.argv[0]).name == "python" else cli.main()
        except SystemExit as ending:
            code = ending.code or 0
        except Exception:
            traceback.print_exc()
            code = 1
        sys.stdout.flush()
        self.wfile.write(b"%d\n" % code)


class Forker(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    pass


if __name__ == "__main__":
    for module in _USED_OFTEN:
        import_module(module)
    for name in commands.COMMANDS:
        commands.load(name)
    connection._tls_context()
    gc.freeze()
    with Forker(sys.argv[1], Command) as forker:
        print("ready", flush=True)
        forker.serve_forever()
