"""Let one memory lapse, and expire another by hand. Needs a gateway at MGP_URL."""

import os
import time

from memwarden import MGPClient, PolicyContextBuilder

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")
TENANT = "example-expiry"
caller = PolicyContextBuilder("assistant", subject_id="ana", tenant_id=TENANT)

with MGPClient(URL) as client:
    ana = client.bind(agent="assistant", subject="ana", tenant=TENANT)
    gate = ana.remember("The flight boards at gate 12", ttl_seconds=1)
    seat = ana.remember("Ana has seat 4A on the flight")

    time.sleep(1.1)
    print("After the TTL:", [result.consumable_text for result in ana.recall("flight")])
    lapsed = client.get_memory(caller.build("read"), gate.memory_id).data
    print("The lapsed one is", lapsed["memory"]["backend_ref"]["mgp_state"])

    client.expire_memory(caller.build("expire"), seat.memory_id, reason="The flight has landed")
    print("After expiring the other:", ana.recall("flight"))
