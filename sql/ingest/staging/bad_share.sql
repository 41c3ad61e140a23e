-- Grain: one row. The share of a part's cases, or of its weight, that its quarantined rows stand for.
-- A row with no usable figure could stand for anything, so it is taken to be as large as the largest accepted one.
-- $malformed lines could not be parsed at all.
{% from "warehouse/counts/macros.sql" import exact_sum %}
with sized as (
    select fate, case when {{ role | name }} >= 0 and ({{ role | name }} > 0 or {{ role == "count" }}) then least({{ role | name }}, 1e15) end as size
    from _rows
    left join _set_aside_rows using (_position)
),

totals as (
    select
        {{ exact_sum("if(fate is null, size, 0)") }} as accepted,
        {{ exact_sum("if(fate = 'quarantined', size, 0)") }} as known,
        count(*) filter (where fate = 'quarantined' and size is null) + $malformed as unknown,
        coalesce(max(size) filter (where fate is null), 1) as largest
    from sized
)

select coalesce(bad / nullif(bad + accepted, 0), 0) as share, unknown
from (select *, known + unknown * largest as bad from totals)
