"""Declarations and choices that only one regulator's format needs."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from empath_audit.settings.columns import LabelColumn, Labels, SettingsModel
from empath_audit.settings.typed import Day, as_path, with_slashes

TEMPLATE = """\
# Only for --format canada-aia. Paths are relative to this file.
canada:
  # The official src/survey-enfr.json, from github.com/canada-ca/aia-eia-js.
  questionnaire:
  # Your answers, as the official tool saves them.
  answers:
  # "Check all that apply" questions that you left empty because nothing applies, as in [aboutAlgorithm4].
  none_apply:

# Only for --format nyc-ll144.
nyc:
  # Who carries out the bias audit, and why nothing in 6 RCNY 5-300 disqualifies them.
  auditor:
  # The day of that audit, and the day on which you began to use the tool, as in 2026-03-14.
  audit_date:
  distribution_date:
  # Where the data comes from. For test data: why historical data would not do, and how it was made.
  data_source:
  # The groups of audit.yaml that hold sex and race/ethnicity, if their names or values are not the usual ones,
  # as in {name: gender, values: {"1": Male, "2": Female}, missing: [X]}.
  sex:
  race:
  # If a person can have several cases: a pattern whose brackets catch the person's part of the case id, as in '^(.+)/'.
  person:
  # true leaves categories under 2% of the people out of the impact ratios. The rule then asks for the reason.
  exclude_small:
  exclusion_reason:
"""


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    base = Path((info.context or {}).get("base", "."))
    return base / Path(with_slashes(str(path), base)).expanduser()


def _one_capture(pattern: str) -> str:
    try:
        if re.compile(pattern).groups == 1:
            return pattern
    except re.error:
        pass
    raise ValueError("give a regular expression with one pair of brackets round the person's id, as in '^(.+)/'")


File = Annotated[Path, BeforeValidator(as_path), AfterValidator(_beside_file)]


class CanadaDeclarations(SettingsModel):
    questionnaire: File | None = Field(default=None, description="The official questionnaire file.")
    answers: File | None = Field(default=None, description="The answers, as the official tool saves them.")
    none_apply: Labels = Field(default=(), description="Checkbox questions left empty because nothing applies.")


class NycDeclarations(SettingsModel):
    auditor: str | None = Field(default=None, description="Who carries out the bias audit, and their standing.")
    audit_date: Day | None = Field(default=None, description="The day of that audit.")
    distribution_date: Day | None = Field(default=None, description="The day on which use of the tool began.")
    data_source: str | None = Field(default=None, description="Where the data comes from.")
    sex: LabelColumn | None = Field(default=None, description="The attribute that holds sex.")
    race: LabelColumn | None = Field(default=None, description="The attribute that holds race/ethnicity.")
    person: Annotated[str, AfterValidator(_one_capture)] | None = Field(
        default=None, description="Catches the person's part of a case id."
    )
    exclude_small: bool = Field(default=False, description="Leaves categories under 2% out of the impact ratios.")
    exclusion_reason: str | None = Field(default=None, description="The justification that the rule asks for.")
