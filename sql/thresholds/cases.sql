-- Grain: one row per mature case that has a score and, if the log has any, a decision of the model.
-- Classes become 1 for positive, 0 for negative and -1 for missing.
{% macro side(code) %}coalesce(({{ code }} = {{ positive }})::tinyint, -1){% endmacro %}
create or replace temp view threshold_cases as
select
    {{ groups | leading }}
    model_score as score,
    {{ side("model") }} as model,
{% if cases_repeat %}
    min(day) as day,
    -1 as human,
    {{ side("case when min(outcome) = max(outcome) then min(outcome) end") }} as outcome
{% else %}
    day,
    {{ side("human") }} as human,
    {{ side("outcome") }} as outcome
{% endif %}
from judgements
where model_score is not null and mature is not false {{ "and model is not null" if decides }}
{% if cases_repeat %}
group by case_id, model_score, model{% for group in groups %}, {{ group }}{% endfor %}
{% endif %}
