"""The `router` adapter: several backends behind one."""
