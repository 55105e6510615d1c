import pytest

from memwarden import BackendError


def failure_of(call, *arguments):
    with pytest.raises(BackendError) as raised:
        call(*arguments)
    return raised.value.details["reason"], raised.value.details["retryable"]
