-- Grain: one row per case and human rater: which side of the cut-off each rating of one construct is on.
-- With `everyone`, those who lack that construct have a row too, with no decisions.
create or replace temp table {{ target }} as
select * exclude (rated_case, construct, generated) replace (
{% for role in ("human", "model", "outcome") %}
    (case when construct = $construct then {{ role }} >= $cutoff::double end)::tinyint as {{ role }},
{% endfor %}
    {{ "case_id" if cases_repeat else "null::varchar" }} as case_id
)
from _rated
{% if everyone %}
qualify row_number() over (partition by case_id, {{ rater }} order by construct <> $construct, construct) = 1
{% else %}
where construct = $construct
{% endif %}
