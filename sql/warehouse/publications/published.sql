-- Grain: one row per period that has been published, with its revisions. One that is only provisional has none.
select period, coalesce(revisions, []) as revisions
from (select distinct period from checks where judgements > 0)
left join (select period, list(revision order by revision) as revisions from revisions group by period) using (period)
order by period
