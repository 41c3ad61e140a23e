-- Grain: one row, with how many cases are mature. It stops counting at `most`.
select count(*)
from (
{% if cases_repeat %}
    select distinct case_id from judgements where mature and case_id is not null
    union all
{% endif %}
    select null from judgements where mature {{ "and case_id is null" if cases_repeat }}
    limit {{ most }}
)
