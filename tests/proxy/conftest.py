import socket
import threading
from contextlib import ExitStack
from http.client import HTTPConnection

import httpx
import openai
import pytest
import uvicorn

from benchmarks.model_server import model_server
from memwarden.bridge import Bridge
from memwarden_gateway.sidecar.app import Identity, create_app
from memwarden_gateway.sidecar.proxy.app import Proxy

from ..support.servers import eventually


class RunningProxy:
    def __init__(self, stack, gateway, model, trust_user_field=False, **options):
        self.gateway, self._stack = gateway, stack
        self.bridge = stack.enter_context(Bridge(gateway.url, **{"deadline_seconds": 10, **options}))
        fixed = Identity(tenant="acme")
        proxy = Proxy(self.bridge, fixed, model.url, trust_user_field=trust_user_field)
        app = create_app(self.bridge, fixed, routes=[proxy.route], lifespan=proxy.lifespan)
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"
        (thread := threading.Thread(target=self._server.run, args=[[listener]], daemon=True)).start()
        stack.callback(thread.join, 30)
        stack.callback(setattr, self._server, "should_exit", True)
        headers = {"MGP-Subject-Id": "ana", "Content-Type": "application/json"}
        self.http = stack.enter_context(
            httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False, verify=False)
        )

    def client(self, subject="ana"):
        headers = {"MGP-Subject-Id": subject}
        client = openai.OpenAI(base_url=f"{self.url}/v1", api_key="model-key", max_retries=0, default_headers=headers)
        return self._stack.enter_context(client)

    def connection(self):
        return HTTPConnection("127.0.0.1", self._port, timeout=30)

    def settled(self):
        """What Ana's memories say, sorted, once every commit has arrived."""
        eventually(lambda: not self._server.server_state.tasks)
        assert self.bridge.flush(30)
        memories = [each for each in self.gateway.admin().exported() if each["subject"]["id"] == "ana"]
        return sorted(each["content"]["statement"].rpartition(": ")[2] for each in memories)


@pytest.fixture
def model():
    with model_server() as server:
        yield server


@pytest.fixture
def start_proxy(start_gateway, model, tmp_path):
    """Names `start_gateway` so as to stop before the gateways do."""
    with ExitStack() as stack:
        yield lambda gateway, **options: RunningProxy(stack, gateway, model, spool=tmp_path / "spool.db", **options)


@pytest.fixture
def proxy(start_gateway, start_proxy):
    return start_proxy(start_gateway())
