"""What is kept and for how long: copies of the audit log, and retention."""

from pydantic import BaseModel, Field

from .kinds import UserPath


class KeepingSettings(BaseModel):
    audit_log: UserPath | None = Field(
        default=None, description="Also append each audit event to this JSON Lines file; - is standard output."
    )
