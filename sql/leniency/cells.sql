-- Grain: one row per construct, band of one variable, pool, judge's verdict and label. `n` counts cases.
-- A category is its own band. A number's band follows from its middle rank, so equal values stay together.
with cells as (
    select construct, {{ column }} as value, pool, judge, level, truth, count(*) as n
    from _judged
    where {{ column }} is not null
    group by all
),

banded as (
    select
        *,
{% if bands %}
        {{ bands }} * (2 * sum(n) over (partition by construct order by value) - sum(n) over (partition by construct, value))
            // (2 * sum(n) over (partition by construct)) as band
{% else %}
        value as band
{% endif %}
    from cells
)

select
    construct,
    band::bigint as band,
    pool::bigint as pool,
    judge,
    level,
    truth,
    sum(n)::bigint as n,
    min(value)::double as least,
    max(value)::double as most
from banded
group by all
order by all
