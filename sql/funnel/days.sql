-- Grain: one row per day, the latest first; one in all for a log without dates. The cases that entered the funnel,
-- those left undecided, and the rows whose stages are out of order.
{% from "funnel/macros.sql" import fate %}
select
    day,
    count(final) as entered,
    count(*) filter ({{ fate(stages, passes) }} > {{ stages | length }}) as unfinished,
    count(*) filter (final is null and coalesce({{ stages | join(", ") }}) is null) as blank,
    count(*) filter (final is null and coalesce({{ stages | join(", ") }}) is not null) as joined_late,
    count(*) filter (
        false
{% for stage in stages[:-1] %}
        or ({{ stage }} not in ({{ passes | join(", ") }}) and coalesce({{ stages[loop.index:] | join(", ") }}) is not null)
{% endfor %}
    ) as after_refusal,
    count(final) filter (
        false
{% for stage in stages[1:-1] %}
        or ({{ stage }} is null and coalesce({{ stages[loop.index + 1:] | join(", ") }}) is not null)
{% endfor %}
    ) as skipped
from judgements
group by day
order by day desc nulls last
