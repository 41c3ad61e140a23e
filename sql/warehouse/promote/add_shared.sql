-- Grain: one row per accepted row of files that were staged together, and of which no earlier version is stored.
{% from "warehouse/promote/shared_rows.sql" import shared_rows %}
{% from "warehouse/unexpired.sql" import unexpired %}
insert into {{ kind }}_versions by name
select load_id, position{% for name in stored %}, {{ name | name }}{% endfor %}

from ({{ shared_rows(files, members) }}) as staged
anti join set_aside using (load_id, position)
{% if expiries %}
where {{ unexpired() }}
{% endif %}
order by load_id, position
