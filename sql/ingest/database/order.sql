-- Grain: one row, with what all the cursor's values are. SQLite, for one, keeps its times as text.
{% from "ingest/database/macros.sql" import is_number, is_time %}
select case
    when bool_and({{ is_number(cursor) }}) is not false then 'number'
    when bool_and({{ is_time(cursor) }}) then 'time'
    else 'text'
end
from {{ copy }}
where {{ cursor }} <> ''
