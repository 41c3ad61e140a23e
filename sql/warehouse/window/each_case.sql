-- Grain: one row per case that a row of `rows` stands for. `copy` numbers a row's cases from 0.
-- They are made in blocks, so that a large count is never one list in memory.
create or replace temp view {{ cases }} as
select *{% if keyed %}, case_id || '#' || copy as counted_case{% endif %}

from (
    select * exclude (block), unnest(range(block, least(block + 1024, {{ size }}))) as copy
    from (select *, unnest(range(0, {{ size }}, 1024)) as block from {{ rows }})
)
