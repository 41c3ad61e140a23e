"""The parts that the general and the EU assessment share. Evidence comes from the report's own sections."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from empath_audit.metrics.design import FINAL
from empath_audit.reports.blocks import (
    Block,
    Declared,
    Omission,
    Points,
    Section,
    Signature,
    Table,
    Text,
    listing,
)
from empath_audit.reports.blocks.omissions import lacking
from empath_audit.reports.evidence import LABELS, Evidence
from empath_audit.reports.exports import covered
from empath_audit.reports.exports.filing import Dossier
from empath_audit.reports.exports.opening import findings_in_full
from empath_audit.reports.exports.placing import parted
from empath_audit.reports.fairness.section import lowest_ratios
from empath_audit.reports.fairness.section import section as fairness
from empath_audit.reports.finding import PRESSING
from empath_audit.reports.ratings.section import section as ratings_section
from empath_audit.reports.record import changes, coverage, method, rows
from empath_audit.reports.referral.section import section as referral
from empath_audit.reports.register.extract import ELSEWHERE
from empath_audit.reports.seam import Builder
from empath_audit.reports.sections import build_one, exported
from empath_audit.reports.traces.influence import CHECKING, RELIANCE, REVIEW_TIMES

SIGN_OFF = ("sign_off.name", "sign_off.role", "sign_off.date")
REVERSALS = ("agreement", "override_to_favourable", "override_to_unfavourable", "override_accuracy")
_RELIANCE = (*RELIANCE, "advice_agreement_effect")


def annexed(key: str, title: str, blocks: Sequence[Block]) -> list[Section]:
    """The annex to the section of that key and title, if anything is left for one."""
    return [Section(f"{key}-annex", title, blocks, annex=True)] * bool(blocks)


class Parts:
    def __init__(self, dossier: Dossier) -> None:
        self.dossier = dossier
        self.evidence = Evidence(dossier.content)

    def declared(self, *keys: str) -> list[Block]:
        """Keys as in the file, such as `sign_off.name`."""
        blocks: list[Block] = []
        for key in keys:
            outer, _, name = key.rpartition(".")
            holder: Any = getattr(self.dossier.declarations, outer) if outer else self.dossier.declarations
            answer = getattr(holder, name)
            blocks.append(Declared(key, type(holder).model_fields[name].title, str(answer) if answer else None))
        return blocks

    def borrowed(self, builder: Builder) -> list[Block]:
        """The blocks of one of the report's sections."""
        if not self.evidence.results.judgements:
            return [Omission("the log's evidence", "This export holds no decisions.")]
        section = build_one(self.evidence, builder)
        return covered.with_coverage(self.evidence, section.blocks) if section else []

    def evidence_for(self, builder: Builder, *, asked: bool = True) -> tuple[list[Block], list[Block]]:
        """The blocks of one of the report's sections: what was found, and the rest, for an annex.

        Where the regime has `asked` for this evidence, the first part has an overview even if nothing was found.
        """
        lowest = covered.with_coverage(self.evidence, lowest_ratios(self.evidence) if builder is fairness else [])
        overview = next(Section("", "", lowest).tables, None)
        return parted(Section("", "", self.borrowed(builder)), self.dossier.findings, asked=asked, overview=overview)

    def unreviewed(self) -> list[Block]:
        """On the cases decided, or refused, with no person involved. Nothing, if the log marks no such cases."""
        if not self.evidence.figures.has("automatic_share", FINAL):
            return []
        return self.evidence_for(referral)[0]

    def ratings(self, title: str) -> list[Section]:
        if not self.evidence.design.ratings:
            return []
        body, annex = self.evidence_for(ratings_section)
        return [Section("ratings", title, body), *annexed("ratings", title, annex)]

    def further(self) -> list[Section]:
        """The analyses that no assessment places by itself: a section for what each found, and an annex.

        Of the cases that no person saw there is only the annex, since `unreviewed` gives the rest.
        """
        sections = []
        for own in exported(self.evidence) if self.evidence.results.judgements else []:
            whole = replace(own, blocks=covered.with_coverage(self.evidence, own.blocks))
            body, annex = parted(whole, self.dossier.findings, asked=own.key in ("referral", "funnel"))
            if body and own.key != "referral":
                sections += [replace(own, blocks=body), *annexed(own.key, own.title, annex)]
            elif annex:
                sections.append(replace(own, blocks=annex, annex=True))
        return sections

    def opening(self) -> list[Section]:
        findings = Section("summary", "What the log shows", findings_in_full(self.dossier))
        changed = changes.section(self.evidence)
        if changed is None:
            return [findings]
        rest = [own for own in changed.blocks if isinstance(own, Table) and own.caption == changes.OTHERS]
        body = replace(changed, blocks=[own for own in changed.blocks if own not in rest])
        return [findings, body, *annexed(changed.key, changed.title, rest)]

    def response(self) -> list[Block]:
        """What the organisation says to the findings. It is optional, so its absence is said but makes no draft."""
        register = self.register()
        if self.dossier.declarations.response_to_findings:
            return [*self.declared("response_to_findings"), *register]
        answered = self.dossier.register and self.dossier.register.answered
        if answered or not any(own.severity in PRESSING for own in self.dossier.findings):
            return register
        why = "The organisation has declared none to this period's findings."
        remedy = "Give one as `response_to_findings` in the declarations."
        return [Omission("a response to the findings", why, remedy), *register]

    def register(self, risks: Mapping[str, str] = {}) -> list[Block]:
        """Who has taken each finding that calls for action."""
        if self.dossier.register:
            return self.dossier.register.blocks(risks)
        pressing = any(own.severity in PRESSING for own in self.dossier.findings)
        return [Text(ELSEWHERE)] if pressing and self.dossier.content.period else []

    def volume(self) -> str:
        return covered.volume(self.evidence)

    def rows(self) -> list[Block]:
        return list(rows.section(self.evidence).blocks)

    def groups(self) -> list[Block]:
        """How many cases concern each group, whether or not a person saw them."""
        return covered.groups(self.evidence)

    def figures(self, caption: str, metrics: Iterable[str]) -> list[Block]:
        """A table of those of these overall figures that there are, or nothing."""
        found = self.evidence.figures.present(metrics, "pair", "final", "model", "human")
        tables = covered.with_coverage(self.evidence, [listing(caption, found, whose=LABELS)] if found else [])
        return coverage.cautioned(self.evidence, tables)

    def reversals(self) -> list[Block]:
        if omission := lacking(self.evidence, "how often people overrule the model", "human", "model"):
            return [omission]
        caution = Text(
            "High agreement proves nothing alone: a good model and a rubber stamp both produce it. Reversals show that "
            "people can overrule the model, and their accuracy shows whether that helps."
        )
        table = self.figures(
            "Agreement and reversals" + ", on referred cases only" * self.evidence.design.automatic, REVERSALS
        )
        return [caution, *table] if table else []

    def reliance(self) -> list[Block]:
        """Whether people follow the model, and how long they take; or what the log lacks to show it."""
        reliance = self.figures("Reliance on the model", _RELIANCE) or [
            self._absent("reliance on the model", "human_initial", "what people decided before seeing it")
        ]
        times = self.figures("Review times", REVIEW_TIMES) or [
            self._absent("review times", "response_seconds", "how long each review took")
        ]
        return [*self.figures("Errors of the model that people let through", CHECKING), *reliance, *times]

    def _absent(self, what: str, role: str, needed: str) -> Omission:
        if role in self.evidence.roles:
            return Omission(what, f"The log records {needed}, but this export holds no figure on it.")
        return Omission(what, f"The log, as it was audited, does not record {needed}.", f"It needs `columns.{role}`.")

    def safeguards(self) -> list[Block]:
        items = [(f"{heading.rstrip('.')}.", text) for heading, text in self.dossier.safeguards]
        return [Points("How the audit itself handles personal data", items)] if items else []

    def signature(self) -> Section:
        approval = self.declared(*SIGN_OFF, "next_review")
        signed = re.match(r"\d{4}-\d\d-\d\d", self.dossier.declarations.sign_off.date or "")
        if signed and (last := self.dossier.content.last_day) and signed[0] < last.isoformat():
            stale = f"The approval is dated before the last decision, {last}, so it did not rest on all this evidence."
            if self.dossier.content.protected:  # its last day is the period's, not the log's
                stale = f"The approval is dated before the period's end, {last}, so it may not cover all this evidence."
            approval.append(Text(stale, caution=True))
        return Section("approval", "Approval and review", [*approval, Signature()])

    def closing(self, body: Sequence[Section]) -> list[Section]:
        """Limits, the signature, and as an annex the method of just the figures that `body` shows."""
        shown = {entry.figure.metric for section in body for entry in section.cells if entry.figure}
        made = replace(method.method(self.evidence, shown, for_operator=False), annex=True)
        return [
            replace(method.limits(self.evidence), title="Limits of the evidence"),
            self.signature(),
            replace(made, blocks=[block for block in made.blocks if not isinstance(block, Table) or block.rows]),
        ]
