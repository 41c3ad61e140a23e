-- Grain: one row. What the counts or weights of some rows add up to, and how many rows have none that can be used.
{% from "warehouse/counts/macros.sql" import exact_sum %}
select {{ exact_sum("size") }} as total, count(*) - count(size) as unknown, count(*) as n
from (
    select case when {{ role | name }} between 0 and 1e15 and ({{ role | name }} > 0 or {{ role == "count" }}) then {{ role | name }} end as size
    from {{ rows }}
)
