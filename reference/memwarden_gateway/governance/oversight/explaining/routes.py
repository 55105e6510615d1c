"""The operation behind each of this topic's routes."""

from memwarden.protocol._explaining import EXPLAIN, POLICY_STATUS

from ...core.operation import Handlers
from .explain import explain_decision, policy_status

HANDLERS: Handlers = {EXPLAIN: explain_decision, POLICY_STATUS: policy_status}
