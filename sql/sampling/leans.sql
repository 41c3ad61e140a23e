-- Grain: one row per model decision: how far its labelled rows lie from all its rows, in standard deviations.
{% from "warehouse/window/label_macros.sql" import has %}
select
    model,
{% for name, value in {"score": "model_score", "day": "(day - date '2000-01-01')"}.items() %}
    coalesce((avg({{ value }}) filter ({{ has(labels) }}) - avg({{ value }})) / nullif(stddev_pop({{ value }}), 0), 0) as {{ name }},
{% endfor %}
from judgements
group by model
