-- Grain: one row. What the column's values say about its decimal mark.
{% from "ingest/values/numbers.sql" import digits %}
with spellings as (
    select
        digits,
        first_row,
        regexp_full_match(digits, {{ point | text }}) as by_point,
        regexp_full_match(digits, {{ comma | text }}) as by_comma
    from (
        select {{ digits("cell") }} as digits, first_row
        from (select {{ cell }} as cell, min(_row) as first_row from {{ relation | name }} group by all)
        where not {{ missing }}
    )
)

select
    count(*) filter (where by_point and not by_comma) > 0 as point,
    count(*) filter (where by_comma and not by_point) > 0 as comma,
    min(first_row) filter (where by_point and by_comma and contains(digits, ',')) as ambiguous_comma,
    min(first_row) filter (where by_point and by_comma and contains(digits, '.')) as ambiguous_point,
    -- No program that writes decimals writes both 950 and 1.200.
    count(*) filter (where by_point and digits like '%.__0') > 0
        and count(*) filter (where regexp_full_match(digits, '[+-]?[1-9]\d{0,2}')) > 0 as uneven
from spellings
