-- Grain: one row.
select
    count(*) + (select count(*) from judgements where case_id is null) as cases,
    count(*) filter (where rows_differ or outcomes_differ) as inconsistent
from count_cases
