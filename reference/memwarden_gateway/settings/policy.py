"""Which policy decides, and what is screened."""

from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from .kinds import Choice, UserPath

SHIPPED_POLICIES = ("default", "strict")


class PolicySettings(BaseModel):
    policy: UserPath | None = Field(
        default=None, description="`strict`, or a Cedar file, reloaded when it changes. It replaces the default policy."
    )
    policy_hook: str | None = Field(default=None, description="A Python policy in place of Cedar, as module:name.")
    credentials: Choice[Literal["replace", "keep"]] = Field(
        default="replace", description="What becomes of API keys, tokens and passwords found in a memory."
    )

    @model_validator(mode="after")
    def _check_policy(self) -> Self:
        if self.policy_hook is not None:
            module, _, name = self.policy_hook.partition(":")
            if not all(part.isidentifier() for part in (*module.split("."), *name.split("."))):
                raise ValueError("--policy-hook must be an import path such as my_package.policy:hook")
            if self.policy:
                raise ValueError("Give --policy or --policy-hook, not both")
        return self
