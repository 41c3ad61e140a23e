-- Grain: one row per row that the given loads set aside in the window. One with no date counts wherever its file does.
{% from "warehouse/window/in_window.sql" import in_window %}
create or replace temp table _set_aside as
select set_aside.*, loads.kind, loads.source, loads.source_rank, loads.status
from set_aside
join loads using (load_id)
where list_contains($loads::integer[], load_id) and (status = 'blocked' or decided_at is null or {{ in_window(window) }})
