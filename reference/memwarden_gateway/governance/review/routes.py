"""The operation behind each of this topic's routes."""

from memwarden.protocol import _review

from ..core.operation import Handlers
from .deciding import approve, get_review, list_reviews, reject
from .holding import submit

HANDLERS: Handlers = {
    _review.SUBMIT: submit,
    _review.LIST: list_reviews,
    _review.GET: get_review,
    _review.APPROVE: approve,
    _review.REJECT: reject,
}
