"""What is kept and for how long: copies of the audit log, and retention."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from .kinds import UserPath
from .periods import Interval, Rules


class KeepingSettings(BaseModel):
    audit_log: UserPath | None = Field(
        default=None, description="Also append each audit event to this JSON Lines file; - is standard output."
    )
    checkpoint_file: UserPath | None = Field(
        default=None, description="Append signed checkpoints of the audit log to this file; - is standard output."
    )
    checkpoint_every: Interval = Field(
        default="5min", description="How often to append them, besides at start and shutdown."
    )
    retention_expire_after: Rules | None = Field(
        default=None, description="Expire memories this long after they last changed, as in 1y,label:ephemeral=1d."
    )
    retention_purge_after: Rules | None = Field(
        default=None, description="Purge memories this long after they ended, as in 30d,type:profile=never."
    )
    retention_every: Interval = Field(default="1h", description="How often to sweep; never leaves it to an admin.")

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if self.checkpoint_file and self.checkpoint_file == self.audit_log and str(self.audit_log) != "-":
            raise ValueError("--checkpoint-file and --audit-log need a file each")
        return self
