-- Grain: one row per distinct non-null value of an expression, commonest first.
select {{ value }} as spelling, count(*) as n
from {{ relation | name }}
where {{ value }} is not null
group by 1
order by 2 desc, 1
limit $most
