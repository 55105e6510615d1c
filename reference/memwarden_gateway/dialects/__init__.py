"""Other memory protocols, translated into the governed operations. No rule lives here."""
