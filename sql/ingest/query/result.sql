-- Grain: one row per row of the user's query, under its columns' names. Returns their count, and that of their origins.
create or replace temp view _result as
select {% for index, column in kept.items() %}c{{ index }} as {{ column | name }}, {% endfor %}rowid + 1 as _position, {{ origin or "null" }}::bigint as _row
from _answer;
select count(*), count(distinct _row) from _result
