-- Grain: one row per case (and per set of groups, where its rows differ in those), for one challenger.
-- A decision that only some of a case's rows hold is the case's. One on which they disagree is not known.
{% macro agreed(column) %}case when min({{ column }}) = max({{ column }}) then min({{ column }}) end{% endmacro %}
create or replace temp {{ "table" if cases_repeat else "view" }} challenged_cases as
select
    {{ groups | leading }}
    model,
    {{ column }} as challenger,
    {{ column }}_score as score,
    {{ column }}_faulty as faulty,
    outcome,
    mature,
    weight
from judgements
{% if cases_repeat %}
where case_id is null
union all
select
    {{ groups | leading }}
    {{ agreed("model") }},
    {{ agreed(column) }},
    (min({{ column }}_score) + max({{ column }}_score)) / 2,
    {{ agreed(column) }} is null and (bool_or({{ column }}_faulty) or count({{ column }}) > 0),
    {{ agreed("outcome") }},
    bool_or(mature),
    min(weight)
from judgements
where case_id is not null
group by {{ groups | leading }} case_id
{% endif %}
