-- Grain: one row per groups, day, model's decision and label. `n` counts cases.
-- A label is 1 for the class that is counted, and a case that several people labelled has their mean.
-- A case whose rows disagree on the model's decision or on the outcome has none.
{% macro agreed(column) %}case when min({{ column }}) = max({{ column }}) then min({{ column }}) end{% endmacro %}
with cases as (
    select {{ groups | leading }} day, model, ({{ reference }} = $counted)::double as label
    from judgements
{% if cases_repeat %}
    where case_id is null
    union all
    select
{% for group in groups %}
        min({{ group }}),
{% endfor %}
        min(day),
        {{ agreed("model") }},
        {{ "avg((human = $counted)::integer)" if reference == "human" else "(" ~ agreed("outcome") ~ " = $counted)::double" }}
    from judgements
    where case_id is not null
    group by case_id
{% endif %}
)
select
    0 as construct,
    {{ groups | leading }}
    day,
    model::bigint as stratum,
    (model = $counted)::double as rate_f,
    label as rate_y,
    count(*) as n
from cases
group by all
