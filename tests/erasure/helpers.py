from ..support.agents import user

# Long and odd enough that no file holds it by chance.
PERSON = "wilhelmina.quox"


def erase(admin, subject=PERSON, **payload):
    return admin.call("ext/subject/erase", subject=user(subject) if isinstance(subject, str) else subject, **payload)


def reaches(result):
    return {each["backend"]: each["reach"] for each in result["backends"]}


def counted(result):
    return {name: number for name, number in result["counts"].items() if number}


def rows_holding(gateway, text):
    """The ledger's tables that hold the text, on any database."""
    listing = {"postgres": "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"}.get(
        gateway.settings.adapter, "SELECT name FROM sqlite_master WHERE type = 'table'"
    )
    return [name for (name,) in gateway.sql(listing) if text in str(gateway.sql(f"SELECT * FROM {name}"))]


def submit(agent, memory):
    return agent.call("ext/review/submit", operation="write", payload={"memory": memory}).data["review_id"]
