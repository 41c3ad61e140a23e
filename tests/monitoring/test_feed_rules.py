"""When alerts on the feed fire and resolve, night by night, from counts made up here."""

import numpy as np
import polars as pl
import pytest

from empath_audit.analyses.trends.daily import DAILY
from empath_audit.analyses.trends.feed import FILLED, MATCHED, MEMBERS, OUTCOME
from empath_audit.monitoring.watch.feed import check_feed
from empath_audit.monitoring.watch.readings import READINGS
from support.watching import SETTINGS, changes, on, states, watch

DAYS = 600
NOISE = np.random.default_rng(0).lognormal(0, 0.3, DAYS)


def nights(numbers, counts, settings=SETTINGS):
    """`counts(night)` gives the daily counts as that night sees them."""
    kept = [READINGS.to_frame()]

    def rule(night):
        feed = check_feed(night, counts((night.day - on(0)).days), pl.concat(kept), settings)
        kept.append(feed.readings)
        return feed.events

    return watch(numbers, rule)


def series(night, metric, subject=None, share=1.0, volume=1.0, **more):
    """300 cases on a weekday and 90 at the weekend, times `volume`. It and `share` may be functions of the day."""
    day = np.arange(night + 1)
    share, volume = (own(day) if callable(own) else own for own in (share, volume))
    n = (np.where(day % 7 < 5, 300, 90) * NOISE[day] * volume).astype(int)
    given = {"day": pl.date_range(on(0), on(night), eager=True), "events": (n * share).round(), "n": n}
    rows = pl.DataFrame(given | {"metric": metric, "subject": subject} | more).filter(pl.col("n") > 0)
    return pl.concat([DAILY.to_frame(), rows], how="diagonal_relaxed").cast(DAILY)


def during(first, last, then, otherwise=1.0):
    return lambda day: np.where((day >= first) & (day < last), then, otherwise)


def test_blank_attribute_is_never_its_own_baseline_and_can_fire_again():
    def share(day):
        return during(60, 520, 0, 0.95)(day) * during(540, DAYS, 0)(day)

    events = nights(
        [59, 60, 61, 200, 519, 520, 523, 530, 541], lambda night: series(night, FILLED, "groups.sex", share)
    )
    assert states(events) == [(60, "fired"), (523, "resolved"), (541, "fired")]
    told = dict(events)
    assert "groups.sex (column “sex”) fell from 95.0% to 0% since 2026-03-06" in told[60].sentence
    assert told[519].sentence == f"It is 0% in the 3 days to {on(519)}." and "send them again" in told[523].sentence


def test_blank_days_that_are_sent_again_resolve_at_once():
    events = nights([61, 62], lambda night: series(night, FILLED, "groups.sex", during(60, 99, night > 61)))
    assert states(events) == [(61, "fired"), (62, "resolved")] and "send them" not in events[1][1].sentence


def test_fault_that_was_over_before_the_first_night_and_a_series_with_no_past_raise_nothing():
    assert nights([80, 81], lambda night: series(night, FILLED, "groups.sex", during(40, 60, 0))) == []

    def upgraded(night):
        new = pl.concat([series(night, FILLED, "groups.sex", 0.6), series(night, FILLED, OUTCOME, 0.5)])
        return pl.concat([series(night, "volume"), new.filter(pl.col("day") >= on(100))])

    assert nights(range(98, 125), upgraded) == []


def test_volume_that_falls_for_four_weeks():
    def counts(night):
        return series(night, "volume", volume=during(70, 98, 0.1))

    (fired, event), (resolved, _) = changes(nights(range(60, 130), counts))
    assert fired <= 74 and 98 <= resolved <= 104 and "since 2026-03-1" in event.sentence
    assert states(nights([97], counts)) == [(97, "fired")]


def test_empty_days_are_left_to_silence_and_a_lower_volume_is_taken_as_meant_in_the_end():
    assert nights(range(68, 90), lambda night: series(night, "volume", volume=during(70, 80, 0))) == []
    _, (night, lapsed) = changes(nights(range(70, 220, 5), lambda n: series(n, "volume", volume=during(70, DAYS, 0.1))))
    assert night >= 160 and "taken as meant" in lapsed.sentence


def test_group_that_is_respelt():
    def counts(night):
        volumes = {"M": 0.5, "F": during(60, DAYS, 0, 0.5), "Female": during(60, DAYS, 0.5, 0)}
        if night == 70:  # the settings now give both one name
            volumes = {"M": 0.5, "F": 0.5}
        return pl.concat(series(night, MEMBERS, volume=own, attribute="sex", group=g) for g, own in volumes.items())

    (night, fired), (mended, _) = changes(nights(range(58, 71), counts))
    assert (night, mended) == (62, 70) and "“F” in groups.sex" in fired.sentence
    assert "“Female” first appeared" in fired.cause and "groups.sex.values" in fired.action


#: The share of a day's outcomes that are known by a night.
ARRIVING = {
    "at once": lambda night, day: 1.0 * (day <= night),
    "after 30 days": lambda night, day: 1.0 * (day <= night - 30),
    "some early": lambda night, day: np.where(day <= night - 30, 1, 0.1 * (day <= night)),
    "over 40 days": lambda night, day: np.clip((night - day) / 40, 0, 1),
    "weekly": lambda night, day: 1.0 * (day <= night - night % 7 - 10),
    "monthly": lambda night, day: 1.0 * (day <= night - night % 30 - 10),
}


@pytest.mark.slow
@pytest.mark.parametrize("way", ARRIVING)
def test_late_outcomes_raise_nothing_until_they_stop(way):
    def counts(night):
        last = min(night, 130) if night < 180 else night
        return series(night, FILLED, OUTCOME, lambda day: 0.6 * ARRIVING[way](last, day))

    (fired, event), (resolved, _) = changes(nights([*range(80, 145), *range(145, 190, 3)], counts))
    assert 130 < fired <= {"weekly": 140, "monthly": 160}.get(way, 137) and resolved == 181
    assert "columns.outcome (column “outcome”)" in event.sentence


def test_holiday_in_the_decisions_is_not_a_stop_of_their_outcomes_a_month_later():
    def counts(night):
        return series(night, FILLED, OUTCOME, lambda day: day <= night - 30, during(70, 80, 0))

    assert nights(range(50, 120), counts) == []


@pytest.mark.parametrize(("wait", "expected"), [(None, []), (30, [(100, "fired")]), (50, [])])
def test_first_night_judges_only_the_outcomes_that_the_settings_call_mature(wait, expected):
    settings = SETTINGS.model_copy(update={"outcome_matures_after": wait})
    assert (
        states(nights([100], lambda night: series(night, FILLED, OUTCOME, during(60, DAYS, 0)), settings)) == expected
    )


@pytest.mark.slow
@pytest.mark.parametrize("way", ["at once", "after 30 days", "over 40 days"])
def test_flipped_outcomes(way):
    def counts(night):
        def known(day, by=night):
            return ARRIVING[way](by, day)

        def matched(day):
            before = known(day, min(night, 100))
            return (0.68 * before + 0.34 * (known(day) - before)) / np.maximum(known(day), 1e-9)

        return pl.concat([series(night, FILLED, OUTCOME, known), series(night, MATCHED, OUTCOME, matched, known)])

    [(night, fired)] = changes(nights(range(80, 125), counts))
    assert 100 < night <= 106 and "that match the decision fell from 6" in fired.sentence


@pytest.mark.parametrize(("metric", "setting", "bad"), [(MATCHED, OUTCOME, 0.32), (FILLED, "groups.sex", 0)])
def test_source_that_is_sent_whole_and_changes_every_day_at_once(metric, setting, bad):
    events = nights(range(60, 66), lambda night: series(night, metric, setting, bad if 62 <= night < 65 else 0.68))
    assert states(events) == [(62, "fired"), (65, "resolved")] and "in the whole log" in events[0][1].sentence
