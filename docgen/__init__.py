"""What writes the manual's reference pages, and makes a site of the manual. `make docs` runs both."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
