"""Turns a window's coded rows into the table `ratings`, and into two-class `judgements` at a cut-off."""

from dataclasses import dataclass, replace

from empath_audit import sql
from empath_audit.errors import SettingsError
from empath_audit.ingest.accounting import Clipped, TotalCheck
from empath_audit.ingest.fields import CONSTRUCT_SPELLING, fields_of
from empath_audit.ingest.inputs import kinds_of
from empath_audit.ingest.paths import natural_key
from empath_audit.ingest.scales import meaning_of, off_scale
from empath_audit.ingest.staging.spellings import spellings
from empath_audit.metrics.counts import Counts
from empath_audit.metrics.design import Design
from empath_audit.metrics.design_ratings import Construct, Ratings
from empath_audit.prose import quoted
from empath_audit.settings.model import Settings
from empath_audit.settings.scales import MAX_CONSTRUCTS, RATERS, Layout, Rated, Scale, Slot
from empath_audit.text import fold, tidy
from empath_audit.warehouse.counts.tables import count


@dataclass(frozen=True)
class Screen:
    """One of several constructs, as a two-class audit at its cut-off."""

    construct: str
    design: Design
    counts: Counts


@dataclass(frozen=True)
class Logged:
    """One column's ratings of one construct, before any is clipped."""

    slot: Slot
    construct: str | None  # None if it is the only one
    scale: Scale
    value: str  # over `_log_rows`
    screened: bool  # the two-class sections are about this construct, or about its total

    @property
    def name(self) -> str:
        of = f" of {self.construct}" if self.construct else ""
        return f"the ratings{of} in {quoted(self.slot.column.name)}"


def show_as_judgements(con: sql.Connection, table: str) -> None:
    sql.execute(con, "warehouse/window/judgements", table=table, present=con.table(table).columns)


class RatingsWindow:
    """`keys` are the constructs as they are stored. Call `select` once `_judgements` has been coded with them."""

    def __init__(self, con: sql.Connection, settings: Settings, layout: Layout) -> None:
        self._con, self._settings, self._layout = con, settings, layout
        self._refuse_stale()
        self._names: list[str | None] = [*(layout.constructs or self._found())] or [None]
        self._repeats = settings.cases_repeat or layout.humans_per_row > 1
        self._rater = "reviewer" if self._repeats else "0::integer"
        self.keys = [fold(name or "") for name in self._names]
        self._totals = [
            {"index": index, "parts": [self._names.index(item) for item in rated.sum_of], "blanks": rated.blanks}
            for index, rated in enumerate(layout.constructs.values())
            if rated.sum_of
        ]

    def _refuse_stale(self) -> None:
        for kind in kinds_of(self._settings):
            reason = off_scale(self._layout, [field.stored for field in fields_of(self._settings, kind)], "d")
            [(found,)] = sql.fetch(self._con, "warehouse/window/ratings_off_scale", kind=kind, reason=reason)
            if found:
                raise SettingsError(
                    f"scale: the warehouse holds a row in which {found}. Its source is gone or blocked, so it cannot "
                    "be read again. Restore the settings that it was loaded under."
                )

    def _found(self) -> list[str]:
        """The constructs of a long log that declares none, each in its commonest spelling."""
        if (column := self._layout.columns.construct_) is None:
            return []
        names = {fold(meaning): meaning for meaning in column.values.values()}
        found = spellings(self._con, "current_decisions", sql.quote_name(CONSTRUCT_SPELLING))
        for spelling in sorted(found, key=lambda spelling: (-found[spelling], spelling)):
            names.setdefault(meaning_of(spelling, column) or "", tidy(spelling))
        keys = spellings(self._con, "current_decisions", "construct")
        if len(keys) > MAX_CONSTRUCTS:
            raise SettingsError(
                f"columns.construct: column '{column.name}' has over {MAX_CONSTRUCTS} different values. Map the one "
                "that says what was rated."
            )
        return [names.get(key, key) for key in sorted(keys, key=lambda key: (natural_key(key), key))]

    def select(self, design: Design, texts: str | None = None) -> Design:
        """`texts` keeps only the rows of that origin."""
        con, layout = self._con, self._layout
        if texts:
            con.execute("delete from _judgements where generated is distinct from ?", [texts == "model"])
        origins = sql.select(con, "warehouse/window/ratings_origins")["origin"] if layout.columns.text_origin else ()
        constructs = tuple(map(self._construct, self._names))
        coded = con.table("_judgements").columns
        ratings = [f"r{index}" for index in range(len(layout.slots))]
        groups = [f"g{index}" for index in range(len(design.attributes))]
        sql.execute(
            con,
            "warehouse/window/ratings_rows",
            keyed=layout.columns.case_id is not None,
            content=[*ratings, *groups, "generated", *(name for name in ("day", "weight") if name in coded)],
            replaced=[*ratings, *(name for name in ("case_id", "construct_code") if name in coded)],
            coded=coded,
            parts=self._parts(),
            clipped=[index for index, slot in enumerate(layout.slots) if slot.column.clip],
            scales=list(map(layout.scale_of, self._names)),
        )
        if self._totals:
            sql.execute(
                con, "warehouse/window/ratings_totals", totals=self._totals, rater=self._rater, wide=layout.wide
            )
        sql.execute(con, "warehouse/window/ratings", totals=self._totals, rater=self._rater, groups=len(groups))
        design = replace(
            design,
            ratings=Ratings(constructs, layout.raters, bool(layout.columns.text_origin), tuple(origins)),
            cases_repeat=self._repeats,
            has_reviewer=design.has_reviewer or layout.humans_per_row > 1,
        )
        lead = self._lead()
        self._screen(lead, "_judgements", everyone=len(self._names) > 1 and not layout.wide)
        return self._screen_design(design, lead)

    def _parts(self) -> list[tuple[int, int | None, dict[str, int | None]]]:
        """Each construct and rater (None if there is one) that a row of the log holds, with each role's slot."""
        layout = self._layout
        slots = {(slot.construct, slot.role, slot.rater): index for index, slot in enumerate(layout.slots)}
        return [
            (
                index,
                rater if layout.humans_per_row > 1 else None,
                {role: slots.get((name, role, rater * (role == "human"))) for role in RATERS},
            )
            for index, name in enumerate(self._names if layout.wide else [None])
            for rater in range(layout.humans_per_row)
        ]

    def _construct(self, name: str | None) -> Construct:
        scale, rated = self._layout.scale_of(name), self._layout.constructs.get(name or "", Rated())
        shown = name if len(self._names) > 1 else None
        roles = {slot.role for slot in self._layout.slots if slot.construct in (None, name, *rated.sum_of)}
        lacks = tuple(role for role in self._layout.raters if role not in roles)
        return Construct(
            shown, scale.min, scale.max, scale.bands, scale.cutoff, rated.reliability, bool(rated.sum_of), lacks
        )

    def _lead(self) -> int | None:
        """The construct that the two-class sections, limits and alerts are about, if one stands out."""
        constructs = [self._construct(name) for name in self._names]
        screened = [index for index, construct in enumerate(constructs) if construct.cutoff is not None]
        totals = [index for index in screened if constructs[index].is_total]
        return next((found[0] for found in (screened, totals) if len(found) == 1), None)

    def _screen(self, index: int | None, target: str, *, everyone: bool = False) -> None:
        cutoff = None if index is None else self._layout.scale_of(self._names[index]).cutoff
        shape = {"target": target, "everyone": everyone, "cases_repeat": self._repeats, "rater": self._rater}
        sql.execute(self._con, "warehouse/window/ratings_screen", {"construct": index or 0, "cutoff": cutoff}, **shape)
        show_as_judgements(self._con, target)

    def _screen_design(self, design: Design, index: int | None) -> Design:
        if index is None:
            return replace(design, deciders=(), has_outcome=False)
        construct = self._construct(self._names[index])
        roles = set(self._layout.raters) - set(construct.lacks)
        prefix = f"{construct.name} " if construct.name else ""
        return replace(
            design,
            classes=(f"{prefix}below {construct.cutoff:g}", f"{prefix}{construct.cutoff:g} or above"),
            deciders=tuple(role for role in ("human", "model") if role in roles),
            has_outcome="outcome" in roles,
        )

    def screens(self, design: Design, counts: Counts) -> tuple[Screen, ...]:
        """Each named construct that has a cut-off. `design` and `counts` are those of `judgements`."""
        screens = []
        for index, construct in enumerate(map(self._construct, self._names)):
            if construct.name is None or construct.cutoff is None:
                continue
            if index == self._lead():
                screens.append(Screen(construct.name, design, counts))
            else:
                own = self._screen_design(design, index)
                own = replace(own, sampled=own.labels) if own.by_model else own  # drawn by another's cut-off
                self._screen(index, "_other_screened")
                screens.append(Screen(construct.name, own, count(self._con, own)))
        show_as_judgements(self._con, "_judgements")
        self._con.execute("drop table if exists _other_screened")
        return tuple(screens)

    def logged(self) -> list[Logged]:
        layout, macros = self._layout, sql.macros("warehouse/window/macros")
        lead = self._lead()
        items = () if lead is None else layout.constructs.get(self._names[lead] or "", Rated()).sum_of
        return [
            Logged(
                slot,
                self._construct(name).name,
                layout.scale_of(name),
                macros.of_construct(f"r{place}", index) if layout.columns.construct_ else f"r{place}",
                index == lead or name in items,
            )
            for index, name in enumerate(self._names)
            for place, slot in enumerate(layout.slots)
            if slot.construct in (None, name)
        ]

    def clipped(self) -> tuple[Clipped, ...]:
        """Of each column that has `clip`, even where no rating needed it."""
        columns = [own for own in self.logged() if own.slot.column.clip]
        counts = sql.fetch(self._con, "warehouse/window/ratings_clipped", columns=columns)[0] if columns else ()
        return tuple(Clipped(own.slot.column.name, own.construct, *n) for own, n in zip(columns, counts, strict=True))

    def total_checks(self) -> tuple[TotalCheck, ...]:
        rows = sql.select(self._con, "warehouse/window/ratings_checks").rows() if self._totals else []
        named = list(self._layout.constructs.items())
        return tuple(
            TotalCheck(named[index][0], role, named[index][1].blanks, *counts)
            for index, role, *counts in rows
            if any(counts)
        )
