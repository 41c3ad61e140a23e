-- Grain: one row per day, kind of decision and spelling of the outcome in `log_decisions`.
-- A kind is how the log spells the decisions, which is enough to keep unlike ones apart.
select day, list_value(''{% for index in range(decisions | length) %}, d{{ index }}::varchar{% endfor %})::varchar as kind, outcome, n
from (
    select
        local_day(decided_at, decided_at_utc) as day,
{% for column, cut in decisions %}
        d.{{ column | name }}{{ " >= " ~ cut | double if cut is not none }} as d{{ loop.index0 }},
{% endfor %}
        {{ "coalesce(late.outcome, d.outcome)" if late else "d.outcome" }} as outcome,
        {{ 'sum(d."count")' if counted else "count(*)" }}::bigint as n
    from log_decisions as d
{% if late %}
    left join current_outcomes as late using (case_id)
{% endif %}
    group by all
)
where n > 0
