-- Grain: one row if any current decision has a time of day that may be used, and otherwise none.
{% from "warehouse/window/macros.sql" import has_time %}
select 1 from current_decisions as d where {{ has_time(settings) }} limit 1
