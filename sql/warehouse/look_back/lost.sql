-- Grain: one row, if a key has left its batch since the load $run, and is in none that was checked.
-- What the unchecked batches $sources held of it proves nothing, since it may have left them long ago.
{% from "warehouse/history/placed.sql" import placed %}
select 1
from (select key_hash from {{ placed(kind, key) }} where left_by >= $run)
anti join (
    select key_hash from {{ placed(kind, key) }}
    where left_by is null and source not in (select unnest($sources::varchar[]))
) using (key_hash)
limit 1
