-- Grain: one row per case, groups, model decision and model score: what the model decided, however many people
-- judged it. A row without an id is a case of its own.
create or replace temp view count_case_decisions as
select {{ columns | join(", ") }}, outcome from count_cases where not rows_differ
{% if any_differ %}
union all
select {{ columns | join(", ") }}, outcome
from (
    select distinct case_id, {% for column in columns %}judgements.{{ column }}, {% endfor %}differing.outcome
    from judgements
    join (select case_id, outcome from count_cases where rows_differ) as differing using (case_id)
)
{% endif %}
union all
select {{ columns | join(", ") }}, outcome from judgements where case_id is null
