"""An OpenAI-compatible proxy that adds recall to a chat and commits its turns. See docs/proxy.md."""
