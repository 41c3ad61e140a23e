"""What a forger would do to a bundle."""

import hashlib
import json

import polars as pl
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from empath_audit.bundles.bundle import pem


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text())


def sign_again(folder):
    key, changed = Ed25519PrivateKey.generate(), manifest(folder)
    (folder / "signer.pem").write_bytes(pem(key.public_key()))
    changed["outputs"] = {name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in changed["outputs"]}
    (folder / "manifest.json").write_text(json.dumps(changed))
    (folder / "manifest.sig").write_bytes(key.sign((folder / "manifest.json").read_bytes()))


def forge(bundle, column, forged, *where, **equal):
    table = pl.read_csv(bundle / "metrics.csv", infer_schema=False)
    assert table.filter(*where, **equal).height
    altered = pl.when(*where, **equal).then(pl.lit(forged, pl.String)).otherwise(column)
    table.with_columns(altered.alias(column)).write_csv(bundle / "metrics.csv")
    sign_again(bundle)
