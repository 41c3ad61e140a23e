-- Grain: one row per band and outcome.
select band, label, sum(n)::bigint as n, min(lowest) + 0.0 as lowest, max(highest) + 0.0 as highest
from count_bands
group by all
order by all
