-- Grain: one row per kind of row: those that no rule of the gate can tell apart.
create or replace temp table _screen as
select
    row_number() over () as kind,
    *
from (
    select
{% for name, value in keys.items() %}
        {{ value }} as {{ name }},
{% endfor %}
{% for role in ranged %}
        min({{ role }}) as {{ role }}_min,
        max({{ role }}) as {{ role }}_max,
{% endfor %}
        count(*) as n
    from _rows
    group by all
)
