"""Installed as `memwarden` and `python`. Has `forker.py` run the real thing, on this process's streams."""

import json
import os
import signal
import socket
import sys

with socket.socket(socket.AF_UNIX) as forker:
    forker.connect(os.environ["FORKER"])
    socket.send_fds(forker, [b"."], [0, 1, 2])
    forker.sendall(json.dumps([sys.argv, os.path.realpath("."), dict(os.environ)]).encode() + b"\n")
    replies = forker.makefile()
    child = int(replies.readline())
    signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
    sys.exit(int(replies.readline() or 1))
