-- Grain: one row per accepted row of a staged file.
{% from "warehouse/unexpired.sql" import unexpired %}
create or replace temp view _incoming as
select _position as position{% for name in stored %}, {{ name | name }}{% endfor %}

from {{ rows }} as staged
anti join {{ set_aside }} as aside using (_position)
{% if expiries %}
where {{ unexpired() }}
{% endif %}
