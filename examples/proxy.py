"""Give an OpenAI client memory by changing its base URL. Needs a gateway at MGP_URL, and `pip install openai`."""

import json
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
from openai import OpenAI


class Model(BaseHTTPRequestHandler):
    """Stands in for a model, and prints the prompt that it gets."""

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        print(f"The model sees: {request['messages'][-1]['content']}\n")
        choice = {"index": 0, "message": {"role": "assistant", "content": "Noted."}, "finish_reason": "stop"}
        self.send_response_only(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())


model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
threading.Thread(target=model.serve_forever, daemon=True).start()
command = [sys.executable, "-m", "memwarden_gateway", "sidecar", "--port", "0", "--deadline-ms", "5000"]
command += ["--upstream", f"http://127.0.0.1:{model.server_port}/v1", "--tenant", "example-proxy", "--subject", "ana"]

with (
    tempfile.TemporaryDirectory() as folder,
    subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as sidecar,
):
    try:
        assert sidecar.stderr
        if "listening" not in (line := sidecar.stderr.readline()):
            sys.exit(line)
        url = line.split()[-1]
        client = OpenAI(base_url=f"{url}/v1", api_key="the model server's key")
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": "I live in Oslo"}])
        # Turns are committed after the reply has gone.
        deadline = time.monotonic() + 15
        while not (spool := httpx.get(f"{url}/status").json()["spool"])["delivered"]:
            if time.monotonic() > deadline:
                sys.exit(f"The gateway did not take the turn: {spool}")
            time.sleep(0.05)
        print("In a new conversation:")
        client.chat.completions.create(model="any", messages=[{"role": "user", "content": "Where do I live?"}])
    finally:
        sidecar.terminate()
