-- Grain: one row per reviewer. How often an event happened, and how often it would for anyone given those cases.
-- Sums are of whole numbers, and rows are sorted by their content, so that no order or pseudonym shows in a figure.
with cells as materialized (
    select
        reviewer,
{% for code in kind %}
        ({{ code }})::bigint as kind{{ loop.index }},
{% endfor %}
        count(*) as n,
        count(*) filter (where {{ event }}) as events
    from (select *, {{ odds }} as odds from judgements where reviewer is not null and ({{ event }}) is not null)
{% if traceable_only %}
    where traceable
{% endif %}
    group by all
),

rated as (
    -- The smoothed rate keeps a kind with no events from looking certain.
    select
        *,
        sum(events) over alike / sum(n) over alike as rate,
        (sum(events) over alike + 0.5) / (sum(n) over alike + 1) as smoothed
    from cells
    window alike as (partition by 0{% for _ in kind %}, kind{{ loop.index }}{% endfor %})
)

select
    sum(n)::bigint as n,
    sum(events)::bigint as events,
    sum(n::hugeint * (rate * $unit)::bigint)::double / $unit as expected,
    sum(n::hugeint * (smoothed * (1 - smoothed) * $unit)::bigint)::double / $unit as variance,
    reviewer
from rated
group by reviewer
having sum(n) >= $least
order by all
