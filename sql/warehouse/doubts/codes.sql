-- Grain: one row per code that occurs, and one without a code for all other values.
select
    case when list_contains($codes::double[], value) then value end as code,
    count(*) as n,
    count(distinct value) as distinct_values,
    min(value) as lowest,
    max(value) as highest
from (select {{ value }} as value from {{ relation }})
where value is not null
group by all
order by code
