"""Search by words and by type, as two people. Needs a gateway at MGP_URL."""

import os

from memwarden import MGPClient, PolicyContextBuilder, SearchQuery

URL = os.environ.get("MGP_URL", "http://127.0.0.1:8080")
TENANT = "example-search"

with MGPClient(URL) as client:
    ana = client.bind(agent="assistant", subject="ana", tenant=TENANT)
    ana.remember("Ana prefers green tea", type="preference")
    ana.remember("Ana bought tea in Porto", type="episodic_event")
    ana.remember("Ana cycles to work")
    print("Best first:", [result.consumable_text for result in ana.recall("green tea")])

    context = PolicyContextBuilder("assistant", subject_id="ana", tenant_id=TENANT).build("search")
    for result in client.iter_search_results(context, SearchQuery("tea", types=["episodic_event"])):
        print("Only events:", result.consumable_text)

    print("Bo's agent finds", len(client.bind(agent="assistant", subject="bo", tenant=TENANT).recall("tea")))
