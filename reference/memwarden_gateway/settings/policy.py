"""Which policy decides, and what is screened."""

from pydantic import BaseModel, Field

from .kinds import UserPath


class PolicySettings(BaseModel):
    policy: UserPath | None = Field(default=None, description="A Cedar file to use in place of the default policy.")
