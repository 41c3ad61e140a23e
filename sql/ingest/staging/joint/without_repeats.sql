-- Grain: one row per file in which no key occurs twice, with its staged rows.
{% from "ingest/staging/joint/positions.sql" import member %}
select {{ member("_position") }} as member, count(*) as n
from _rows
group by member
{% if key %}
having count(distinct row({{ key | join(", ") }})) = n
{% endif %}
