"""What the columns of each role, and their values, are called in the fields that keep such logs."""

import re

Words = frozenset[str]


def _set(text: str) -> Words:
    return frozenset(text.split())


def split(name: str) -> tuple[str, ...]:
    """A name's words, in lower case and in the singular: `Rater2Labels` is rater, 2, label."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2}|Id\b)", " ", name).lower()
    name = re.sub(r"(?<![a-z])v(?=\d)|(?<=\d)(?:st|nd|rd|th|[a-z])(?![a-z])", " ", name)
    return tuple(re.sub(r"(?<=..[^siu])s$", "", word) for word in re.findall(r"\d+|[^\W\d_]+", name))


#: They change nothing about what a name means.
FILLER = _set("the of value data field meta metadata attribute payload")

# Who decides.
REVIEWERS = _set("reviewer rater annotator labeler labeller coder assessor evaluator adjudicator reader decider")
JOBS = REVIEWERS | _set(
    "underwriter officer analyst adjuster caseworker investigator auditor inspector moderator operator worker staff "
    "recruiter interviewer manager screener doctor physician clinician radiologist pathologist dermatologist "
    "cardiologist psychiatrist specialist nurse pharmacist expert examiner marker teacher instructor magistrate"
)
PEOPLE = JOBS | _set("human manual person review crowd committee panel annotation")
#: A person in a court or a call centre, and a model in an evaluation.
PERSON_OR_MODEL = _set("judge agent grader")
#: A model that grades, and the labels that it is held against.
JUDGES = _set("judge grader autorater llm gpt chatgpt claude gemini llama mistral")
LABELS = _set("label gold golden truth groundtruth gt annotation annotator labeler labeller rater")
#: What a judge may be swayed by.
LENGTHS = _set("length len token word char character verbosity")
POSITIONS = _set("position order slot")
#: Who decides in an experiment, and who is decided about in a trial.
PERSON_OR_SUBJECT = _set("participant user respondent")
CORE_MODEL = _set("model ai ml algorithm algo llm gpt chatgpt claude gemini llama mistral classifier")
MODEL = CORE_MODEL | _set(
    "auto automated automatic system machine tool engine bot scorecard network cnn dnn nn bert xgb xgboost cad ats"
)
PREDICTED = _set("pred predicted prediction hat recommendation recommended suggestion suggested")

# What is decided.
DECISION = _set("decision verdict determination disposition judgement judgment diagnosis label classification vote")
JUDGEMENTS = _set("judgement judgment annotation review")
RATING = _set("rating score grade mark")
#: A decision only where the values bear it out: `tool_call` and `staff_status` are none.
ANSWER = RATING | _set(
    "call answer choice flag flagged class category result outcome status output response action assessment read "
    "finding preference winner opinion guess approved approve accepted rejected declined hired passed y"
)
#: In an evaluation, these are what is graded, and the grades are the decisions.
WORK = _set("answer response output completion")
GRADING = PERSON_OR_MODEL | _set("autorater pass passed grade graded rating verdict")
INITIAL = _set("initial first unaided unassisted preliminary provisional")
FINAL = _set("final")
TRUTH = _set("truth gold golden groundtruth gt actual true reference")
OUTCOME = _set("outcome target observed")
EVENTS = _set("repaid defaulted chargeoff readmitted reoffended rearrested recid recidivism recidivated churned died")
MAYBE_OUTCOME = _set(
    "y label result default bad delinquent fraud chargeback confirmed event correct biopsy pathology histology "
    "adjudicated consensus final retained within"
)
EARLIER = _set("prior previous previously prev past last old ever history")
#: About a decision, and not the decision itself.
ABOUT = EARLIER | _set(
    "id name version type code reason rationale comment note text explanation time date at by ms second sec minute "
    "duration latency length token count cost conf confidence certainty prob proba probability threshold cutoff "
    "correct error match matched agree agreed agreement disagree disagreement override overridden overrode overturned "
    "changed diff delta shown displayed visible seen used "
    "required needed requested available has had experience age sex gender role level team source method appeal"
)

# Scores.
CHANCE = _set("p prob proba probability likelihood pd propensity")
CONFIDENCE = _set("conf confidence certainty")
SCORE = CHANCE | _set("score logit")
SCORE_KINDS = _set("risk decile percentile raw calibrated positive pos y")
#: Scores that a case brings with it.
INPUT_SCORES = _set("credit fico bureau test exam interview sat gpa pain apgar prior previous threshold cutoff")

# Other models, and overrides.
SHADOWS = _set("challenger shadow")
NEWER = _set("new next candidate alt alternative retrained refit experimental")
OVERRIDES = _set("override overridden overrule exception deviation")
REASONS = _set("reason justification rationale why ground")
UNITS = _set("branch office unit team site store clinic hospital ward centre center court dealer dealership desk")

# Ids and times.
ID = _set("id uuid guid no nr num number ref reference key code")
CASES = _set(
    "case application app claim request ticket loan transaction task item sample example instance question prompt "
    "document doc essay text note image scan study accession encounter admission visit submission post subject"
)
SUBJECTS = _set(
    "applicant candidate patient customer client borrower defendant student employee individual user member claimant "
    "tenant"
)
ROWS = _set("row index idx line unnamed")
WHEN = _set("at on date time timestamp datetime ts dt day utc")
PARTITIONS = _set("day dt")  # alone, these are often the day of an export
DECIDING = _set(
    "decided decision reviewed review rated scored labelled labeled annotated judged graded assessed assessment "
    "screened screening evaluated moderated completed"
)
UPDATED = _set("updated update modified edited revised")
CONSTRUCT = _set("construct instrument criterion criteria dimension aspect trait rubric")

# Protected attributes, by kind.
RACES = _set("white black hispanic latino asian api aian native caucasian african multiracial nonwhite minority")
PROTECTED = {
    "sex": _set("sex gender female male"),
    "race": RACES | _set("race racial"),
    "ethnicity": _set("ethnicity ethnic"),
    "age": _set("age"),
    "disability": _set("disability disabled"),
    "religion": _set("religion"),
    "nationality": _set("nationality citizenship"),
    "marital": _set("marital"),
    "veteran": _set("veteran"),
    "region": _set("region"),
}
ANY_PROTECTED = frozenset().union(*PROTECTED.values())
#: With these, an attribute is someone else's, or is itself what is judged.
NOT_THEIR_OWN = PEOPLE.union(
    PERSON_OR_MODEL,
    MODEL,
    PREDICTED,
    TRUTH,
    DECISION,
    SCORE,
    _set("co spouse partner parent match source observed bias"),
)
GROUPING = _set(
    "group band bracket cat category range status year code cd identity self reported derived inferred demographic eeo "
    "request"
)

COUNTS = _set("n count freq frequency")
TALLIES = _set("cases applications applicants candidates patients total")
STRATA = _set("job position role category department dept product programme program grade requisition")
AUTOMATIC = _set("auto automatic automated automatically stp")
WEIGHTS = _set("w wt wgt weight ipw pweight")
SAMPLING = _set("sample sampling survey case row design final")
#: Not known before the decision, or no description of the case.
NO_FEATURE = _set(
    "id no number name email phone address postcode zip birth dob ssn text note comment reason rationale message date "
    "time at by ms second consent conf confidence version"
)
AFTERWARDS = _set(
    "decision outcome result correct error agree agreed agreement override overridden overturned appeal appealed "
    "final after post win won point reward payout approved declined rejected hired funded paid"
)

# Values.
VERDICTS = re.compile(
    r"(?:not |no |auto )?(?:approv|accept|declin|den[yi]|reject|refus|grant|refer|hire|offer|shortlist|advanc|escalat"
    r"|allow|block|remov|keep|releas|detain|admit|discharg|eligib|ineligib|pass|fail|flag|clear|positive|negative"
    r"|(?:ab)?normal|benign|malignant|present|absent|safe|unsafe|toxic|spam|(?:ir)?relevant)(?:e|ed|d|al|le|red|ted|ged)?"
)
RESULTS = re.compile(
    r"repaid|(?:fully )?paid(?: off| in full)?|default(?:ed)?|(?:charged|written) off|(?:not )?readmitted"
)
SEXES = _set("male female man woman men women")
NOT_YET = re.compile(r"pending|tbd|awaiting.*|in progress|not yet.*|missing|[-?.]+")
UNKNOWN_OUTCOMES = {"unknown", "not known", "not available", "lost to follow-up"}
