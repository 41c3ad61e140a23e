"""The shape that the architecture page promises."""

import ast
import os
from collections import Counter
from pathlib import Path

import empath_audit

PACKAGE = Path(empath_audit.__file__).parent
MODULES = [Path(at, n) for at, _, names in os.walk(PACKAGE, followlinks=True) for n in names if n.endswith(".py")]


def test_a_folder_can_be_taken_in_at_a_glance():
    assert len({path.parent for path in PACKAGE.glob("*/__init__.py") if not path.parent.is_symlink()}) <= 13
    assert [folder for folder, n in Counter(path.parent for path in MODULES).items() if n > 20] == []


def test_every_folder_of_modules_is_a_package_and_so_reaches_the_wheel():
    assert [path for path in MODULES if not path.with_name("__init__.py").exists()] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_bytes()) for path in MODULES)
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, n in names.items() if n > 1] == []
