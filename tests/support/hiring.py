"""Settings and declarations for the demo's hiring funnel."""

from empath_audit.cli.demo.hiring import STAGES, TOOL_STAGE

DECLARATIONS = {
    "organisation": "Example Employer Inc.",
    "owner": "The Head of Talent Acquisition, who can be reached at talent@example.com.",
    "purpose": "Screens applications for four job categories. It must not be used for pay, promotion or dismissal.",
    "process": "The tool scores each application. Those under its threshold are refused, and recruiters see the rest.",
    "model": "A gradient-boosted classifier from an outside vendor, tested on last year's applications before use.",
    "data": "The résumé and the answers on the application form. Recruiters check a sample against the originals.",
    "affected_people": "Everyone who applies, including people with disabilities, whom the log does not record.",
    "risks": "Wrongful refusal of a job, and unequal treatment by sex, race or disability in access to employment.",
    "oversight": "Recruiters review every application that the tool passes, and may overrule it at any later stage.",
    "training": "Recruiters take a yearly course on the tool's limits, and may set its score aside without approval.",
    "monitoring": "The compliance team reads each month's audit, and investigates any impact ratio under 0.8.",
    "mitigation": "If a ratio stays under 0.8, the owner suspends the tool for that job and has its refusals reread.",
    "notice": "Each job posting says that an automated tool screens applications, and what it assesses.",
    "recourse": "Applicants may write to talent@example.com for an explanation, and for a review by a recruiter.",
    "legal_basis": "Steps taken at the applicant's request before a contract, and duties under equality law.",
    "next_review": "In April 2027, or sooner if the vendor changes the model or its threshold.",
    "sign_off": {"name": "The General Counsel", "role": "Officer responsible for compliance", "date": "2026-04-20"},
}
#: A complete section `nyc`.
NYC = {
    "auditor": "Example Audits LLP, which had no part in the tool and has no tie to the employer or the vendor.",
    "audit_date": "2026-04-15",
    "distribution_date": "2025-09-01",
    "data_source": "The employer's own applications in the first quarter of 2026, with self-reported sex and race.",
    "notice_of_use": "Each posting names the tool, and says that it assesses skills, experience and education.",
    "notice_of_alternative": "The posting says to write to talent@example.com for a screening by a recruiter.",
    "notice_method": "In each job posting, and on the careers website.",
    "notice_timing": "No application is screened until its posting has been public for ten business days.",
    "data_notice": "The careers website lists the data, where it comes from, and that it is kept for three years.",
    "data_requests": "The same page says where to write. The talent team answers within 30 days.",
    "data_withheld": "None has been withheld. The General Counsel would give the reason in writing.",
}


def hiring_settings(knock_out=False, **top):
    return {
        "system": "Résumé screening",
        "classes": ["reject", "pass"],
        "positive": "pass",
        "favourable": "pass",
        "columns": {"case_id": "id", "decided_at": "decided", "score": {"name": "score", "range": [0, 1]}},
        "groups": ["sex", "race"],
        "strata": ["job"],
        "stages": [
            {"name": stage, "by": "model" if stage == TOOL_STAGE else "human", "decision": stage}
            for stage in STAGES[knock_out]
        ],
    } | top
