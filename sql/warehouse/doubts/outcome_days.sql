-- Grain: one row per day and kind of decision, among the judgements whose outcome would count if it were known.
select
    day,
    concat_ws(' ', coalesce(human, -1), coalesce(model, -1), coalesce(final, -1)) as kind,
    sum(n)::bigint as n,
    sum(known)::bigint as known
from (
    select day, human, model, final, count(*) as n, count(outcome) as known
    from judgements
    where revealed is not false and mature is not false and day is not null
    group by all
)
group by all
order by all
