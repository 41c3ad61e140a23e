-- Grain: one row per load with live versions in the window.
{% from "warehouse/window/in_window.sql" import in_window %}
select load_id, count(*) as n
from live_{{ kind }}
where {{ in_window(window) }}
group by load_id
