-- Grain: one row per current decision, with one feature as it is stored: as text, or as a number.
create or replace temp view _feature as
select 1 as _row, {{ text | name }}, {{ text | name }} as cell, {{ number | name }} as number
from current_decisions
