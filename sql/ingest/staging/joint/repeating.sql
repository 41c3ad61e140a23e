-- Grain: one row per file in which a key occurs more than once.
{% from "ingest/staging/joint/positions.sql" import member %}
select {{ member("_position") }} from _rows group by 1 having count(distinct row({{ key | join(", ") }})) < count(*)
