-- Grain: one row per kind of case drawn for the fit, and whether the event happened, with how many judgements are so.
-- The draw follows from what a case is like and not from the decision, so it cannot bend the fit.
with described as not materialized (
    select {% for name, value in columns.items() %}{{ value }} as {{ name }}, {% endfor %}{{ event }} as event
    from judgements
    where reviewer is not null and ({{ event }}) is not null
),

drawn as not materialized (select *, hash({{ columns | join(", ") }}) as draw from described)

select * exclude (draw), count(*) as n
from drawn
where (draw >> 11) / 2 ** 53 < (select $most / approx_count_distinct(draw) from drawn)
group by all
order by all
