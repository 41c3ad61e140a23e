-- Grain: one row. Whether some cases have more rows with a final decision than others.
select coalesce(min(n) < max(n), false)
from (select count(*) as n from judgements where final is not null and case_id is not null group by case_id)
