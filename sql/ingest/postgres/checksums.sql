-- Grain: one row per batch of a PostgreSQL table that has rows. Batch n runs from just after cut n - 1 through cut n.
{% set value = "t." ~ cursor | name %}
{% set ends = "(array[" ~ cuts | map("text") | join(", ") ~ "]::" ~ type ~ "[])" %}
{% set passed = "width_bucket(" ~ value ~ "::" ~ type ~ ", " ~ ends ~ ")" %}
select
    coalesce({{ passed }} + ({{ ends }}[{{ passed }}] is distinct from {{ value }})::int, 0),
    count(*),
    sum(hashtextextended(row(t.{{ kept | map("name") | join(", t.") }})::text, 0))::text
from {{ table }} as t
{% if start is not none %}
where {{ value }} > {{ start | text }}::{{ type }} or {{ value }} is null  -- a B-tree on the cursor serves both
{% endif %}
group by 1
order by 1
