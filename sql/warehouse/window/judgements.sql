-- Grain: one row per judgement in the window. Classes and groups are small codes; unmapped roles take no space.
create or replace temp table _judgements as
with coded as (
    select
{% for name, value in values.items() %}
        {{ value }} as {{ name }}{{ "," if not loop.last }}
{% endfor %}
    from current_decisions as d
{% if late_outcomes and rated %}
    left join current_outcomes as late using ({{ rated | join(", ") }})
{% elif late_outcomes %}
    left join (select case_id as _case, outcome as _late_outcome from current_outcomes) on _case = d.case_id
{% endif %}
{% for lookup, spelling in lookups.items() %}
    left join {{ lookup }} on {{ lookup }}.spelling = {{ spelling }}
{% endfor %}
)

select *
{% if observed_when %}
    replace (case when human in ({{ observed_when | join(", ") }}) then outcome end as outcome)
{% endif %}
from coded;

create or replace temp view judgements as
select *{% for name, type in unmapped.items() %}, null::{{ type }} as {{ name }}{% endfor %}

from _judgements
