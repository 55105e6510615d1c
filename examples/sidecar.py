"""Starts a sidecar beside the gateway at MGP_URL, commits a turn, and recalls it."""

import subprocess
import sys
import tempfile
import time

import httpx

with tempfile.TemporaryDirectory() as folder:
    flags = ["--port", "0", "--spool", f"{folder}/spool.db", "--subject", "sidecar-example", "--deadline-ms", "5000"]
    command = [sys.executable, "-m", "memwarden_gateway", "sidecar", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as sidecar:
        try:
            assert sidecar.stderr
            if "listening" not in (line := sidecar.stderr.readline()):
                sys.exit(line)
            with httpx.Client(base_url=line.split()[-1], timeout=30) as http:
                turn = {"conversation": "monday", "speaker": "Ana", "text": "I drink jasmine tea."}
                print("Commit:", http.post("/commit", json=turn).json()["status"])
                for _ in range(100):
                    if http.get("/status").json()["spool"]["depth"] == 0:
                        break
                    time.sleep(0.1)
                block = http.post("/recall", json={"query": "Which tea?"}).json()["block"]
                print(block or sys.exit("Nothing was recalled. Is the gateway running?"))
                print("The block, committed again:", http.post("/commit", json={"text": block}).json()["status"])
        finally:
            sidecar.terminate()
