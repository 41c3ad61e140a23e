-- Grain: one row per row of the staged files that is not accepted.
{% from "warehouse/unexpired.sql" import unexpired %}
insert into set_aside by name
select {{ load_ids }}[file_index::bigint + 1] as load_id, * rename (_position as position, _row as source_row)
from {{ rows }}
{% if expiries %}
where {{ unexpired() }}
{% endif %}
