"""memorywire: five operations over four memory types, as HTTP routes and as a tool set."""
