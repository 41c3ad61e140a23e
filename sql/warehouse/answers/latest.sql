-- Grain: one row per case and author: their latest blind answer, null if they cannot tell or gave none that was blind.
-- With $id and $given_at, as it was when the answers went that far.
select case_id, arg_max_null(verdict, (given_at, id)) filter (blind)
from verdicts
where list_contains($whys, why) and ($id::bigint is null or id <= $id and given_at <= $given_at::varchar)
group by case_id, author
order by all
