-- Grain: one row per case, groups, model decision and model score: what the model decided, however many people
-- judged it. A row without an id is a case of its own.
{% set weighted = weighted | default(false) %}
{% set own = "outcome, weight" if weighted else "outcome" %}
create or replace temp view count_case_decisions as
select {{ columns | join(", ") }}, {{ own }} from count_cases where not rows_differ
{% if any_differ %}
union all
select {{ columns | join(", ") }}, {{ own }}
from (
    select distinct case_id, {% for column in columns %}judgements.{{ column }}, {% endfor %}differing.outcome{{ ", differing.weight" if weighted }}
    from judgements
    join (select case_id, {{ own }} from count_cases where rows_differ) as differing using (case_id)
)
{% endif %}
union all
select {{ columns | join(", ") }}, {{ own }} from judgements where case_id is null
