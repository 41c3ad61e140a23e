-- Grain: one row per part that $loads found gone, or to have lost rows, with its keys in the window that still count
-- and that the source no longer holds anywhere.
{% from "warehouse/window/in_window.sql" import in_window %}
{% from "warehouse/history/placed.sql" import placed %}
with missing as (
    select arg_max(source, load_id) as source, arg_max(part_gone, load_id) as part_gone
    from {{ placed(kind, key) }}
    anti join (select key_hash from {{ placed(kind, key) }} where left_by is null) using (key_hash)
    where left_by in (select unnest($loads::integer[]))
{% if window %}
        and {{ in_window(window) if kind == "decisions" else "case_id in (select case_id from current_decisions)" }}
{% endif %}
    group by key_hash
)

select source, part_gone, count(*) as n from missing group by all order by n desc, source
