-- Grain: one row per reviewer. How often an event happened, and how often it would for anyone given those cases.
-- Sums are of whole numbers, and rows are sorted by their content, so that no order or pseudonym shows in a figure.
with cells as materialized (
    select reviewer, [{{ kind | join(", ") }}]::bigint[] as kind, count(*) as n, count(*) filter (where {{ event }}) as events
    from (select *, {{ odds }} as odds from judgements where reviewer is not null and ({{ event }}) is not null)
{% if traceable_only %}
    where traceable
{% endif %}
    group by all
),

kinds as (
    -- The smoothed rate keeps a kind with no events from looking certain.
    select kind, sum(events) / sum(n) as rate, (sum(events) + 0.5) / (sum(n) + 1) as smoothed
    from cells
    group by kind
)

select
    sum(n)::bigint as n,
    sum(events)::bigint as events,
    sum(n::hugeint * (rate * $unit)::bigint)::double / $unit as expected,
    sum(n::hugeint * (smoothed * (1 - smoothed) * $unit)::bigint)::double / $unit as variance,
    reviewer
from cells
join kinds using (kind)
group by reviewer
having sum(n) >= $least
order by all
