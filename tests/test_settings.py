"""Flags, variables and memwarden.toml."""

import pytest

from memwarden_gateway.settings import SettingsError, load_settings


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "memwarden.toml"


def test_flags_outrank_variables_which_outrank_the_file(file):
    file.write_text('port = 1\nadapter = "memory"\nlog_level = "error"')
    settings = load_settings({"port": "3"}, {"MGP_GATEWAY_PORT": "2", "MGP_ADAPTER": "sqlite"})
    assert (settings.port, settings.adapter, settings.log_level, settings.host) == (3, "sqlite", "error", "127.0.0.1")


def test_the_file_is_read_as_editors_save_it(tmp_path):
    file = tmp_path / "etc" / "gateway.toml"
    file.parent.mkdir()
    file.write_bytes(b'\xef\xbb\xbf\r\nConflict-Mode = "Source-Priority"\r\n\r\nPORT = "81"\r\ndata-dir = "data"\r\n')
    settings = load_settings({}, {}, file)
    assert (settings.conflict_mode, settings.port, settings.data_dir) == ("source_priority", 81, file.parent / "data")


@pytest.mark.parametrize(
    ("content", "flags", "variables", "message"),
    [
        (b"prot = 1", {}, {}, "prot in memwarden.toml: no such setting"),
        (b"port = ", {}, {}, "not valid TOML"),
        (b"port = 1\nPORT = 2", {}, {}, "sets port twice"),
        ("port = 1".encode("utf-16"), {}, {}, "not UTF-8"),
        (b"", {"port": "high"}, {}, "--port: "),
        (b"", {}, {"MGP_GATEWAY_AUTH_MODE": "maybe"}, "MGP_GATEWAY_AUTH_MODE: .*'bearer'"),
        (b"", {"host": "0.0.0.0"}, {}, "--allow-unauthenticated-network"),
    ],
)
def test_a_bad_setting_names_its_source(file, content, flags, variables, message):
    file.write_bytes(content)
    with pytest.raises(SettingsError, match=message):
        load_settings(flags, variables)
