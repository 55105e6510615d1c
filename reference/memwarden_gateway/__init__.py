"""The gateway. Its public surface is the `memwarden` command, the HTTP routes and the policy hook."""
