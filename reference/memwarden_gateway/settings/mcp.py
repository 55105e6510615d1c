"""What MCP clients are offered, and whom they act for."""

from pydantic import BaseModel, Field, field_validator
from pydantic_core import PydanticCustomError

from .kinds import Choice

# Where each tool set is. Only the one that is chosen is imported.
TOOL_SETS = {
    "memwarden": "memwarden_gateway.mcp_server.own_tools:TOOL_SET",
    "amp": "memwarden_gateway.dialects.amp.tools:DOTTED",
    "amp-underscore": "memwarden_gateway.dialects.amp.tools:UNDERSCORED",
    "amp-memory": "memwarden_gateway.dialects.amp_memory.tools:TOOL_SET",
    "ai-memory": "memwarden_gateway.dialects.ai_memory.tools:TOOL_SET",
    "memorywire": "memwarden_gateway.dialects.memorywire.tools:TOOL_SET",
}


class McpSettings(BaseModel):
    mcp_tools: Choice[str] = Field(default="memwarden", description="The tool set that MCP clients are offered.")
    mcp_subject: str | None = Field(
        default=None, min_length=1, description="The user that an MCP client acts for, if nothing else names one."
    )
    mcp_agent: str = Field(
        default="memwarden-mcp", min_length=1, description="The agent that it acts as, if nothing else names one."
    )
    mcp_tenant: str | None = Field(default=None, min_length=1, description="Its tenant, if nothing else names one.")
    mcp_project: str | None = Field(
        default=None, min_length=1, description="The project of the ai-memory tools, if nothing else names one."
    )

    @field_validator("mcp_tools")
    @classmethod
    def _check_tools(cls, name: str) -> str:
        if (name := name.replace("_", "-")) not in TOOL_SETS:
            raise PydanticCustomError("tool_set", f"must be one of {', '.join(TOOL_SETS)}")
        return name
