-- Grain: one row. The cases that the model decided, those of them with no human decision, and its refusals of those.
with cases as (
{% if cases_repeat %}
    select min(human) as human, min(model) as model from judgements group by case_id
{% else %}
    select human, model from judgements
{% endif %}
)

select
    count(*) as decided,
    count(*) filter (human is null) as model_only,
    count(*) filter (human is null and list_contains($unfavourable::tinyint[], model)) as refused
from cases
where model is not null
