"""The consolidation of short-term memories."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from .periods import Interval


def _zero_as_never(value: object) -> object:
    return "never" if str(value).strip() == "0" else value


class TendingSettings(BaseModel):
    consolidate_every: Annotated[Interval, BeforeValidator(_zero_as_never)] = Field(
        default="60s", description="How often to settle short-term memories; 0 or never leaves it to callers."
    )
    consolidate_wait: Interval = Field(
        default="2min", description="How long an unchanged short-term memory has to earn its promotion, or never."
    )
    consolidate_scorer: str | None = Field(
        default=None, description="A Python function that scores short-term memories, as module:name."
    )
