"""The random steps. Each makes requests of the gateway and of the model, and compares their answers."""

from .administering import Administering
from .lifecycle import Lifecycle
from .review import Reviewing
from .tending import Tending
from .transfer import Transfer
from .writing import Writing


class Steps(Writing, Lifecycle, Tending, Reviewing, Transfer, Administering):
    pass


STEPS = [each for group in Steps.__bases__ for each in vars(group).values() if hasattr(each, "weight")]
