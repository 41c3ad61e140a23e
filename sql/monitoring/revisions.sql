-- Grain: one row per revision of a period, the latest first, with its figures and how many breaches it was found to have.
select
    revisions.revision,
    any_value(revisions.figures) as figures,
    arg_max(checks.breaches, checks.checked_at) as breaches
from revisions
left join checks using (period, figures_hash)
where revisions.period = $period
group by revisions.revision
order by revisions.revision desc
