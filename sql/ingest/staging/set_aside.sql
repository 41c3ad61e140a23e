-- Grain: one row per staged row that is not accepted, with what is needed to count it by day and group.
select _position, _row, fate, reason{% for stored in columns %}, {{ stored | name }}{% endfor %}

from _set_aside_rows
join _rows using (_position)
order by _row, _position
