-- Grain: one row per day that has a current decision, latest first.
-- Every zone's offset is a multiple of 15 minutes, so only one time in each quarter hour needs converting.
select local_day(moment, decided_at_utc) as day, sum(n)::bigint as n
from (
    select make_timestamp(epoch_us(decided_at) // 900000000 * 900000000) as moment, decided_at_utc, count(*) as n
    from log_decisions
    where decided_at is not null
    group by all
)
group by day
order by day desc
