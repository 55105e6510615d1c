import os
import time


def new_key() -> str:
    """Unique hex that starts with the time, so that new rows land together in an index."""
    return f"{time.time_ns() // 1_000_000:012x}{os.urandom(10).hex()}"


def new_request_id() -> str:
    return f"req_{new_key()}"
