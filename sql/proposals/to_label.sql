-- Grain: one row per case to label next: the first lots of each stratum, as many of one as of another.
select case_id, stratum, lot, row_number() over (partition by stratum order by lot, case_id) as turn
from _lots
where not labelled and settled is null
order by turn, lot, case_id
limit $size
