-- Grain: one row per staged row of a kind that failed the gate.
insert into _set_aside_rows
select _rows._position, 'quarantined', failed.reason
from _rows
join (select * from _screen join _reasons using (kind)) as failed
    on true
{% for name, value in keys.items() %}
    and failed.{{ name }} is not distinct from {{ value }}
{% endfor %}
