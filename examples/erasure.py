"""Erase all that is held on one person. Needs a gateway at MGP_URL, and an admin's key in MGP_API_KEY."""

import os
import sys

from memwarden import MGPClient, PolicyContextBuilder

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")
KEY = os.environ.get("MGP_API_KEY") or sys.exit("Set MGP_API_KEY to the admin.key in the gateway's data folder.")
TENANT = "example-erasure"
operator = PolicyContextBuilder("console", subject_id="operator", tenant_id=TENANT)

with MGPClient(URL) as client, MGPClient(URL, api_key=KEY) as admin:
    ana = client.bind(agent="assistant", subject="ana", tenant=TENANT)
    bo = client.bind(agent="assistant", subject="bo", tenant=TENANT)
    ana.remember("Ana lives in Oslo")
    bo.remember("Bo lives in Oslo")
    print("Before:", len(ana.recall("Oslo")))

    erased = admin.erase_subject(operator.build("purge"), {"kind": "user", "id": "ana"}).data
    print("The signed receipt says:", erased["receipt"]["document"]["status"])
    print("After:", len(ana.recall("Oslo")))
    print("Bo keeps", len(bo.recall("Oslo")))
