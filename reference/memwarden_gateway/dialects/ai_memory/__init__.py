"""The AI Memory Protocol: a project's `.ai-memory` folder, and its MCP tools."""
