-- Grain: one row per model decision, and one for rows with none: its cases, and those with a row that has all `labels`.
{% import "warehouse/window/label_macros.sql" as macros %}
select model, {{ macros.cases("true") }} as cases, {{ macros.cases(macros.has(labels)) }} as labelled
from judgements
group by model
order by model
