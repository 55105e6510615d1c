"""What each operation must do to a tenant. It is written from spec/, and imports no product."""

from .importing import Importing
from .restoring import Restoring
from .tending import Tending


class Rules(Tending, Importing, Restoring):
    pass
