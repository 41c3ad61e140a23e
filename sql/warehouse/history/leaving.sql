-- Grain: one row per live version that is to be withdrawn, for one of these causes:
--   moved: its file is in `_copies`, and the copy holds its key. One that lends an outcome to a later read stays.
--   deleted: it has left one of $sources: after the run $in_doubt, or else with its key still there.
--   request: it is in one of $sources. With `vanished_only`, just those that have left.
{% from "warehouse/history/placed.sql" import placed %}
create or replace temp table _leaving as
select load_id, position, source
from {{ placed(kind, key) }} as version
{% if cause == "moved" %}
semi join (
    select _copies.source, key_hash
    from {{ placed(kind, key) }} as held
    join _copies on held.source = copy
    where left_by is null
) using (source, key_hash)
qualify min(load_id) over (partition by source, key_hash) = max(load_id) over (partition by source, key_hash)
{% elif cause == "deleted" %}
where left_by is not null and source in (select unnest($sources::varchar[])) and (
    left_by in (select load_id from loads where run > $in_doubt)
    or key_hash in (select key_hash from {{ placed(kind, key) }} where left_by is null)
)
{% else %}
where source in (select unnest($sources::varchar[])){{ " and left_by is not null" if vanished_only }}
{% endif %}
