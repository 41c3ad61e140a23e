-- Grain: one row for the latest revision of $period, if it has any.
select revision, figures_hash, figures, through_load, settings, version
from revisions
where period = $period
order by revision desc
limit 1
