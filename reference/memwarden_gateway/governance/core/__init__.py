"""The one path that every request takes: who calls, what they reach, what is decided, committed and shown."""
