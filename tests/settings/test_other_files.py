"""The small files that a command reads beside its settings, as people edit and save them."""

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from empath_audit import SettingsError
from empath_audit.bundles.verify import read_public_key
from empath_audit.expectations.custom import Suite


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_public_key_as_a_shell_saves_it(encoding):
    key = Ed25519PrivateKey.from_private_bytes(bytes(32)).public_key()
    printed = key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo).decode()
    assert read_public_key(printed.replace("\n", "\r\n").encode(encoding)) == key


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b'{"name": "mine",\n// to do\n"expectations": []}', "mine.json, line 2: this is not valid JSON"),
        ('{"name": "règles", "expectations": []}'.encode("cp1252"), "mine.json: this is not JSON in UTF-8"),
    ],
)
def test_a_suite_that_is_no_json_is_refused_with_the_cause(tmp_path, content, said):
    (tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(SettingsError, match=said):
        Suite.read(tmp_path / "mine.json", "mine.json")
