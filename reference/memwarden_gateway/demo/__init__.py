"""The invented data set of `memwarden demo`."""
