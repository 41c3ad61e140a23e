-- Grain: one row: whether a copied table reaches back to the cut $start, and whether all its cursor values have a rank.
{% from "ingest/database/macros.sql" import rank %}
select
    coalesce(min({{ rank(cursor, order) }}) <= (select {{ rank("cut", order) }} from (select $start::varchar as cut)), false),
    count({{ rank(cursor, order) }}) = count({{ cursor }})
from {{ copy }}
