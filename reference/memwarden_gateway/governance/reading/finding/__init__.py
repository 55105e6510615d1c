"""Listing and searching by a selection, which the bulk operations share."""
