"""Remember, correct, recall and forget. Start a gateway, then: python examples/quickstart.py [URL]"""

import os
import sys

from memwarden import MGPClient

URL = sys.argv[1] if len(sys.argv) > 1 else os.environ.get("MGP_URL", "http://127.0.0.1:8080")

with MGPClient(URL) as client:
    ana = client.bind(agent="assistant", subject="ana", tenant="acme")
    bo = client.bind(agent="assistant", subject="bo", tenant="acme")

    ana.remember("Ana lives in Porto", key="home")
    moved = ana.remember("Ana lives in Oslo", key="home")
    for result in ana.recall("Where does Ana live?"):
        print(result.consumable_text)
    print("Bo's agent finds", len(bo.recall("Where does Ana live?")))

    ana.forget(moved.memory_id)
    print("After forgetting:", len(ana.recall("Oslo")))
