from pathlib import Path

import pytest
from memwarden_fts5 import Fts5Adapter

from memwarden_compliance.adapters import AdapterSuite


class TestFts5(AdapterSuite):
    @pytest.fixture
    def adapter(self, tmp_path: Path) -> Fts5Adapter:
        return Fts5Adapter(tmp_path / "fts5.db")
