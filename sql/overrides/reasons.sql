-- Grain: one row per unit, side and reason, among overrides. Someone who was not shown the advice owes no reason.
select unit, high, override_reason as reason, count(*) as n, sum(share)::bigint as cases
from _reviewed
where high = adverse and advice_shown is not false
group by all
order by all
