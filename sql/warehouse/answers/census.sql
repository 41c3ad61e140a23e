-- Grain: one row per stratum of the sample. A case was passed over if one that is drawn after it has an answer.
select
    count(*) filter (labelled) as labels,
    count(*) filter (labelled and settled) as answers,
    count(*) filter (not labelled and settled is not null) as unsettled,
    count(*) filter (not labelled and settled is null and lot < reach) as passed
from (select *, max(lot) filter (settled is not null) over (partition by stratum) as reach from _lots)
group by stratum
