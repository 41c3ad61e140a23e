-- Grain: one row per part that holds keys which were just withdrawn, with their count; and one with no part, for the
-- keys that none holds.
{% from "warehouse/history/placed.sql" import placed %}
select holder.source, count(distinct key_hash) as n
from (select hash({{ key | join(", ") }}) as key_hash from {{ kind }}_versions semi join _leaving using (load_id, position))
left join {{ placed(kind, key) }} as holder using (key_hash)
group by all
order by n desc, 1
