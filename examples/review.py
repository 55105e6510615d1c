"""Hold a write until a reviewer approves it. Needs a gateway at MGP_URL, and an admin's key in MGP_API_KEY."""

import os
import sys

from memwarden import MGPClient, PolicyContextBuilder

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")
KEY = os.environ.get("MGP_API_KEY") or sys.exit("Set MGP_API_KEY to the admin.key in the gateway's data folder.")
TENANT = "example-review"
caller = PolicyContextBuilder("assistant", subject_id="ana", tenant_id=TENANT)
operator = PolicyContextBuilder("console", subject_id="operator", tenant_id=TENANT)
candidate = {
    "candidate_kind": "assertion",
    "subject": {"kind": "user", "id": "ana"},
    "scope": "user",
    "proposed_type": "semantic_fact",
    "statement": "Ana is allergic to peanuts",
    "source": {"kind": "chat", "ref": "turn-1"},
}

with MGPClient(URL) as client, MGPClient(URL, api_key=KEY) as reviewer:
    ana = client.bind(agent="assistant", subject="ana", tenant=TENANT)
    held = client.submit_for_review(caller.build("write"), "write", {"candidate": candidate}).data
    print("While it is held:", ana.recall("peanuts"))

    reviewer.approve_review(operator.build("update"), held.review_id, reason="Confirmed with her")
    for result in ana.recall("peanuts"):
        print("Once approved:", result.consumable_text)
        ana.forget(result.memory_id)
