"""Runs `empath init`, and answers its lines marked DECIDE as a user would."""

import re

import numpy as np
import polars as pl
import yaml

from empath_audit.cli import main


def init(log, folder):
    config = folder / "audit.yaml"
    assert main(["init", str(log), "-c", str(config)]) == 0
    return config


def written(config):
    """The settings as they stand, all as text."""
    return yaml.load(config.read_text(encoding="utf-8"), yaml.BaseLoader)


def _name(given):
    return (
        [_name(one) for one in given]
        if isinstance(given, list)
        else given["name"]
        if isinstance(given, dict)
        else given
    )


def proposed(config):
    """The column of each role that is not left open, and the groups' columns."""
    settings = written(config)
    roles = {role: _name(given) for role, given in (settings["columns"] or {}).items()}
    for construct, own in settings.get("constructs", {}).items():
        roles |= {f"{construct}.{role}": _name(given) for role, given in own.items()}
    return roles, [_name(given) for given in (settings["groups"] or {}).values()]


def questions(config):
    """Each line marked DECIDE by its key, with a role's further keys as `outcome.values`."""
    lines, role = {}, None
    for line in config.read_text(encoding="utf-8").splitlines():
        if key := re.match(r"( *)(?:# )?(\w+):", line):
            role = key[2] if len(key[1]) == 2 else role
            if "DECIDE" in line:
                lines[f"{role}.{key[2]}" if len(key[1]) == 4 else key[2]] = line
    return lines


def answer(config, answers):
    """Rewrite those lines and no others. An answer of None only removes the `#`, and one to ATTRIBUTE has its key."""
    before, asked = config.read_text(encoding="utf-8").splitlines(), questions(config)
    after = list(before)
    for key, value in answers.items():
        line = asked[key]
        start = line[: len(line) - len(line.lstrip())] + ("" if key == "ATTRIBUTE" else f"{key.split('.')[-1]}: ")
        after[before.index(line)] = line.replace("# ", "", 1) if value is None else f"{start}{value}"
    config.write_text("\n".join(after) + "\n", encoding="utf-8")
    now = config.read_text(encoding="utf-8").splitlines()
    assert all(old == new or "DECIDE" in old for old, new in zip(before, now, strict=True))
    return config


def tally(config, roles, groups, also=()):
    """The true roles that are right and open, and the proposed ones that are wrong.

    `also` holds (role, column) pairs that are true, but that no audit of the log needs; they count as neither.
    """
    found, found_groups = proposed(config)
    truth = [*roles.items(), *(("group", column) for column in groups)]
    given = [*found.items(), *(("group", column) for column in found_groups)]
    right = [pair for pair in truth if pair in given]
    return right, [pair for pair in truth if pair not in given], [pair for pair in given if pair not in (*truth, *also)]


class Cases:
    """Invented cases, with a merit that people, a model and the outcome each follow with some error."""

    def __init__(self, n=300, seed=0):
        self.n, self.rng = n, np.random.default_rng(seed)
        self.merit = self.rng.normal(size=n)
        self.chance = (1 / (1 + np.exp(-2 * self._seen()))).round(3)

    def _seen(self):
        return self.merit + self.rng.normal(0, 0.6, self.n)

    def call(self, no=0, yes=1):
        return np.where(self._seen() > 0, yes, no)

    def cut(self, no=0, yes=1):
        return np.where(self.chance >= 0.5, yes, no)

    def rating(self, low=1, high=5):
        return np.rint((low + high) / 2 + (high - low) / 4 * self._seen()).clip(low, high).astype(int)

    def among(self, *classes):
        return np.array(classes)[self.rating(0, len(classes) - 1)]

    def pick(self, *values):
        return self.rng.choice(values, self.n)

    def numbers(self, low, high):
        return self.rng.integers(low, high + 1, self.n)

    def shares(self):
        return self.rng.random(self.n).round(3)

    def ids(self, prefix="X"):
        return [f"{prefix}{number:05}" for number in self.rng.permutation(self.n)]

    def days(self, start="2026-01-01", span=80):
        return np.datetime_as_string(np.datetime64(start) + self.rng.integers(span, size=self.n))

    def people(self):
        return self.pick("Ada Okafor", "Bo Lindqvist", "Chi Nguyen", "Dara Murphy")


def saved(folder, columns, name="log.csv"):
    pl.DataFrame(columns).write_csv(folder / name)
    return folder / name
