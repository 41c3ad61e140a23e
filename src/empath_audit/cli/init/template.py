"""Writes a proposal as a commented `audit.yaml`."""

import json
import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from empath_audit.cli.init.roles import ProposedRoles
from empath_audit.settings.labels import YES_NO
from empath_audit.settings.schema import SCHEMA
from empath_audit.text import fold

_YES_NO_WORDS = {word for pair in YES_NO for word in pair}


def render_proposal(proposal: ProposedRoles, system: str, path: str) -> str:
    roles = proposal.roles
    deciders = [roles[role] for role in ("human", "model") if role in roles] or [
        roles[r] for r in ("outcome",) if r in roles
    ]
    labels = {fold(label): label for label in deciders[0].labels} if deciders else {}
    yes_no = set(labels) <= _YES_NO_WORDS
    known = _YES_NO_WORDS if yes_no else set(labels)
    environment = Environment(
        loader=PackageLoader("empath_audit.cli.init", "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["yaml"] = _scalar
    return environment.get_template("audit.yaml.jinja").render(
        system=system or "decisions",
        path=path,
        schema=SCHEMA.name,
        proposal=proposal,
        classes=[] if yes_no else list(labels.values()),
        unmatched={
            role: [label for label in column.labels if fold(label) not in known] for role, column in roles.items()
        },
    )


def _scalar(text: str) -> str:
    plain = re.fullmatch(r"\w[\w./*-]*( [\w./*-]+)*", text) and text != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)
