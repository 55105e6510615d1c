import pytest

from ..cli.conftest import cli  # noqa: F401
from .account import Account


@pytest.fixture
def account():
    account = Account()
    account.holds("tea", "Ana likes green tea")
    account.holds("oslo", "Ana lives in Oslo")
    account.holds("chess", "Bo likes chess", "bo")
    return account


@pytest.fixture
def governed(start_gateway, account):
    return start_gateway(backend=account)
