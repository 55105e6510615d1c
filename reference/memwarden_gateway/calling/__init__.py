"""How a tool, a dialect or a command calls the governed operations for someone, in this process or over HTTP."""
