-- Grain: one row per case_id.
-- Where a case's rows are alike, the minimum of each column is its value. `case_decisions` handles the others.
create or replace temp table count_cases as
select
    case_id,
{% for column in columns %}
    min({{ column }}) as {{ column }},
{% endfor %}
{% if weighted | default(false) %}
    -- A case is at least as likely to be sampled as any one of its rows.
    min(weight) as weight,
{% endif %}
    case when min(outcome) = max(outcome) then min(outcome) end as outcome,
    coalesce(min(outcome) <> max(outcome), false) as outcomes_differ,
    min(hash({{ columns | join(", ") }})) <> max(hash({{ columns | join(", ") }})) as rows_differ
from judgements
where case_id is not null
group by case_id
