-- Grain: one row. What one feature's stored values look like.
select
    count(number) + count(*) filter (where case when plain is null then not {{ absent }} else true end) as present,
    count(number) + count(*) filter (
        where case when plain is null then regexp_full_match(cell, '\PL*\pN\PL*') else true end
    ) as like_numbers,
    count(cell) as texts
from (select number, cell, case when not isnan(try_cast(cell as double)) then true end as plain from _feature)
