"""AMP, the Agent Memory Protocol's verbs, from 1.0 to 1.2-draft."""
