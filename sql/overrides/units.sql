-- Grain: one row per unit, with whether every judgement in it is by one and the same reviewer.
select unit, count(reviewer) = count(*) and min(reviewer) = max(reviewer) as is_one_person
from _reviewed
where unit is not null
group by all
