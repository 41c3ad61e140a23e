-- Grain: one row per part of the log, highest cut reached, decisions, outcome and groups.
with cuts as (select unnest($cuts::double[]) as cut, generate_subscripts($cuts::double[], 1) - 1 as step)

select
    coalesce(day >= $later_from::date, false) as later,
    step,
    model,
    human,
    outcome,
    {{ groups | leading }}
    count(*) as n
from threshold_cases
asof join cuts on score >= cut
group by all
order by all
