-- Grain: one row per construct that has ratings.
with loads as (
    select construct, count(*) as judgements from ratings where reviewer is not null and human is not null
    group by construct, reviewer
),
busy as (
    select construct, sum(judgements) * sum(judgements) >= $reviewers * sum(judgements * judgements) as enough from loads group by construct
),
cases as (
    select construct, count(*) as n, min(model) <> max(model) or min(outcome) <> max(outcome) as conflicts
    from ratings
    group by construct, case_id
),
repeats as (
    select construct, max(n) > 1 as cases_repeat, coalesce(bool_or(conflicts), false) as conflicts
    from cases
    group by construct
)
select construct, cases_repeat, conflicts, coalesce(enough, false) as enough_reviewers
from repeats left join busy using (construct)
order by construct
