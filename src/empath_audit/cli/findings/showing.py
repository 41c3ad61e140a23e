"""The register as text, and as JSON."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date
from typing import Any

from empath_audit.reports.register.item import RESPONSES, Register, RegisterItem


def register_data(register: Register) -> dict[str, Any]:
    items = [item_data(item, register.as_of) for item in register.items]
    return {"as_of": register.as_of, "fault": register.fault, "findings": items}


def item_data(item: RegisterItem, today: date) -> dict[str, Any]:
    entries = [own.model_dump(mode="json") for own in item.entries]
    return asdict(item) | {"entries": entries, "response": item.response(today)}


def register_lines(register: Register, system: str) -> Iterator[str]:
    if not register.items:
        yield f"{system}: no published period has a list of findings yet. `empath run` or `empath backfill` makes one."
        return
    yield f"{system}: the register of findings, as of {register.as_of}."
    for heading, items in register.parts():
        yield ""
        yield f"{heading}: {len(items) or 'none'}"
        for item in items:
            yield f"  {item.id}  {item.label if item.stands else f'Was “{item.label}”'}: {item.title}"
            if item.presses or item.entries or not item.stands:
                yield from (f"{'':16}{line}" for line in _standing(item, register.as_of))
    yield ""
    yield "`empath findings ID` shows one with its history. `empath findings --help` says how to record an action."


def item_lines(item: RegisterItem, today: date) -> Iterator[str]:
    yield f"{item.id}  {item.label}: {item.title}"
    if item.period:
        yield f"In {item.period}, {item.revision}: {item.sentence}"
    yield ""
    yield from _standing(item, today)
    if item.history:
        yield from ("", "Periods:")
        yield from (f"  {own.period}, {own.revision}: {own.sentence}" for own in item.history)
    if item.entries:
        yield from ("", "Entries, of which the last holds:")
        yield from (f"  {own.signed}. {' | '.join(own.lines)}" for own in item.entries)


def _standing(item: RegisterItem, today: date) -> Iterator[str]:
    yield f"{item.state_in_words}. {item.remark}".rstrip()
    if item.entries:
        yield f"{RESPONSES[item.response(today)]}. {' | '.join(item.entries[-1].lines)}"
    elif item.presses:
        yield f"{RESPONSES['none']}."
