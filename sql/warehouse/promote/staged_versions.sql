-- Grain: one row per accepted row of the staged files. It stands in for the stored versions in a one-off audit.
{% from "warehouse/promote/shared_rows.sql" import shared_rows %}
create or replace temp view live_{{ kind }} as
with staged as (
{% if load_ids %}
    select {{ load_ids }}[file_index::bigint + 1] as load_id, _position as position, * exclude (_position)
    from {{ files }}
{% endif %}
{% if shared %}
    {{ "union all" if load_ids }}
{{ shared_rows(**shared) }}
{% endif %}
)
select *{% for name in unmapped %}, null as {{ name }}{% endfor %}

from staged
{% if any_set_aside %}
anti join set_aside using (load_id, position)
{% endif %}
