"""The web console. It only translates: every look and every change is a governed operation."""
