"""The governed operations. Every rule lives here, and every caller comes in through `Gateway`."""
