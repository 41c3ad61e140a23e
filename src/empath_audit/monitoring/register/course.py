"""Follows each finding through the periods. Months are compared with months, and quarters with quarters."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from empath_audit.monitoring.register.absence import ENDED, LINGERS, absence
from empath_audit.monitoring.register.readings import Reading
from empath_audit.reports.finding import PRESSING, SEVERITIES, Finding, rank
from empath_audit.reports.register.item import RegisterItem, Sighting, State

#: With nothing else to go by, a finding is gone once this many periods in a row could have found it and did not.
QUIET_PERIODS = 3

Seen = tuple[Reading, Finding]


def follow(key: str, readings: Sequence[Reading], kinds: Collection[str]) -> RegisterItem | None:
    """It stands for as long as it does in any of `kinds`, which are the kinds of period that are still published."""
    seen = [(own, own.findings[key]) for own in readings if own.findings and key in own.findings]
    seen = [own for own in seen if own[1].severity in PRESSING] or seen
    tracks = {
        kind: _track([own for own in readings if own.period.kind == kind], seen)
        for kind in dict.fromkeys(reading.period.kind for reading, _ in seen)
    }
    if not tracks:
        return None
    periods = {own.period.name: own.period for own in readings}
    last_found = max(reading.period.end for reading, _ in seen)

    def precedence(own: RegisterItem) -> tuple[int, ...]:
        """The gravest that stands; else one that is gone after it was last found anywhere; and the shortest kind."""
        settled = own.state == "gone" and periods[own.since].start >= last_found
        standing = rank(own.severity) - len(SEVERITIES) if own.stands else 0 if settled else 1 + (own.state == "gone")
        return standing, (periods[own.period].end - periods[own.period].start).days

    lead = min([own for kind, own in tracks.items() if kind in kinds] or tracks.values(), key=precedence)
    ended = [
        f"By {kind} it is gone since {own.since}."
        for kind, own in tracks.items()
        if own.state == "gone" and periods[own.since].end > periods[lead.period].start
    ]
    remark = " ".join(filter(None, [lead.remark, *(ended if lead.stands else ())]))
    return replace(lead, remark=remark, history=[step for own in tracks.values() for step in own.history])


def _track(readings: Sequence[Reading], everywhere: Sequence[Seen]) -> RegisterItem:
    """`readings` are of one kind of period, and at least one of them has the finding."""
    found = {(reading.period, reading.revision): finding for reading, finding in everywhere}
    last: Seen | None = None
    run: list[Seen] = []  # since it was last gone, without what restatements have taken back
    history: list[Sighting] = []
    gone: Sighting | None = None
    missed: list[Sighting] = []  # closed periods since it was last found
    returned = False
    for reading in readings:
        name = reading.period.name
        if finding := found.get((reading.period, reading.revision)):
            history.append(Sighting(name, reading.revision, "found", f"{finding.label}: {finding.title}."))
            if reading.superseded and run and not gone:
                continue
            last, missed = (reading, finding), []
            if not reading.superseded:
                returned, run, gone = (returned or bool(gone and run)), [*([] if gone else run), last], None
        elif last and not reading.superseded:
            step = _missed(last, reading, missed)
            history.append(step)
            if not reading.is_open:
                missed.append(step)
                gone = None if step.outcome in LINGERS else gone or (step if step.outcome in ENDED else None)
    assert last
    if missed:
        return _ended(last, gone, missed[-1], history)
    return _standing(run or [last], returned, history, readings, everywhere)


def _missed(last: Seen, reading: Reading, missed: Sequence[Sighting]) -> Sighting:
    outcome, sentence = absence(last[1], last[0], reading)
    quiet = [own for own in missed[1 - QUIET_PERIODS :] if own.outcome in ("not_found", "stayed_away")]
    if outcome == "not_found" and len(quiet) == QUIET_PERIODS - 1:
        outcome, sentence = "stayed_away", f"It was not found in {QUIET_PERIODS} periods running, which is no proof."
    if last[0].period == reading.period:
        sentence = f"It was in {last[0].revision}, which has been restated. That is no remedy. {sentence}"
    return Sighting(reading.period.name, reading.revision, outcome, sentence)


def _item(seen: Seen, state: State, since: str, history: Sequence[Sighting]) -> RegisterItem:
    reading, own = seen
    place = reading.period.name, reading.revision
    item = RegisterItem(own.id, own.severity, own.title, own.sentence, *place, state, since, history=history)
    return replace(item, decider=own.subject if own.question == "fairness" and own.metric else "")


def _ended(last: Seen, gone: Sighting | None, latest: Sighting, history: Sequence[Sighting]) -> RegisterItem:
    steps = [latest] if not gone else [gone, *[latest] * (latest.outcome not in (*ENDED, "not_found"))]
    item = _item(last, "gone" if gone else "unconfirmed", gone.period if gone else last[0].period.name, history)
    return replace(item, why=steps[0].outcome, remark=" ".join(f"{own.period}: {own.sentence}" for own in steps))


def _standing(
    run: Sequence[Seen],
    returned: bool,
    history: Sequence[Sighting],
    readings: Sequence[Reading],
    everywhere: Sequence[Seen],
) -> RegisterItem:
    first, told = run[0][0].period, run[-1]
    latest = [own for own in readings if not own.superseded]
    closed = [own.period for own in latest if not own.is_open]
    if told[0].is_open and run[1:] and [run[-2][0].period] == closed[-1:]:
        told = min(run[-2:], key=lambda own: rank(own[1].severity))  # part of a period does not lower a rating
    earlier = [own.period for own, _ in everywhere if own.period.end < first.end and not own.superseded]
    earlier = [] if returned else [own for own in earlier if own.kind != first.kind]
    state: State = "returned" if returned else "continuing" if run[1:] or earlier else "new"
    since = min(earlier, default=first)
    span = [own for own in latest if first <= own.period <= run[-1][0].period]
    before = [own for own in latest if own.period < first][-1:]
    remarks = [
        f"Found in {len(run):,} of the {len(span):,} periods since {first.name}." * (len(run) < len(span)),
        *(f"It may be older: {own.lack}" for own in before if own.findings is None and not returned),
        f"{told[0].period.name} is still open." * told[0].is_open,
        f"Not found so far in {history[-1].period}, which is still open." * (history[-1].outcome == "open"),
    ]
    return replace(_item(told, state, since.name, history), remark=" ".join(filter(None, remarks)))
