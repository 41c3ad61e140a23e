-- Grain: one row per good row of a table's batch whose key and updated_at recur, with what the cursor makes of it.
create or replace temp table _outranked as
select
    _position,
{% for outcome in outcomes %}
    first_value({{ outcome }} ignore nulls) over latest as _known{{ loop.index }},
{% endfor %}
    row_number() over latest > 1 as outranked
from _rows
anti join _set_aside_rows using (_position)
window latest as (
    partition by {{ key | join(", ") }}{{ ", in_utc(updated_at, updated_at_utc)" if "updated_at" in stored }}
    order by _tie desc
    rows between unbounded preceding and unbounded following
)
qualify count(*) over latest > 1;

insert into _set_aside_rows select _position, 'duplicate', null from _outranked where outranked;
