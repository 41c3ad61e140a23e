-- Grain: one row per kind of case drawn for one side's fit, and the person's decision, with how many judgements are so.
-- The draw follows from what a case is like and not from the decision, so it cannot bend the fit.
with drawn as not materialized (
    select {{ columns | leading }}adverse, hash({{ columns | join(", ") }}) as draw from _reviewed where high = $high
)

select * exclude (draw), count(*) as n
from drawn
where (draw >> 11) / 2 ** 53 < (select $most / approx_count_distinct(draw) from drawn)
group by all
order by all
