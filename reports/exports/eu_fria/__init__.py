"""The EU AI Act's fundamental rights impact assessment."""

from empath_audit.reports.exports.filing import Export
from empath_audit.settings.declarations import Answer, Questions, ask


class EuDeclarations(Questions):
    key = "eu"
    note = "Only for the format eu-fria."

    classification: Answer = ask("Classification", "Which point of Annex III covers the system, and why?")
    period_of_use: Answer = ask("Intended period of use", "From when, and until when, will it be used?")
    frequency: Answer = ask("Intended frequency of use", "How often, and for about how many cases?")
    provider_information: Answer = ask(
        "Provider's information", "What do the provider's instructions (Article 13) say about risks and limits?"
    )
    automation_bias: Answer = ask(
        "Guarding against over-reliance", "What keeps reviewers from following the model out of habit?"
    )
    interpretation: Answer = ask("Help in reading the output", "What helps reviewers to read the model's output?")
    stopping: Answer = ask("Stopping the system", "Who can stop or suspend it, how, and who is then told?")
    log_retention: Answer = ask("Keeping the logs", "For how long do you keep the system's own logs?")
    workers_informed: Answer = ask(
        "Notice to workers", "If it is used at work, when and how were workers and their representatives told?"
    )
    special_category_data: Answer = ask(
        "Special-category data",
        "If you use data such as ethnicity or health to detect bias (Article 4a): why is it strictly necessary, who "
        "has access, and when is it deleted?",
    )
    dpia: Answer = ask("Data protection impact assessment", "Which one covers this system, if any?")
    authority: Answer = ask("Market surveillance authority", "Which authority is notified of this assessment?")


EXPORT = Export(EuDeclarations)
