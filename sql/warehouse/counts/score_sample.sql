-- Grain: one row per sampled score, in order.
-- Rows are picked by their content, so the sample does not depend on their order. The other columns give a score
-- that many rows share many chances to be picked.
select {{ score }} as score, count(*) as n
from {{ source }}
where {{ score }} is not null and hash({{ ([score] + columns) | join(", ") }}) <= $highest_hash::ubigint
group by all
order by all
