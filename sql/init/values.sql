-- Grain: one row per sampled row, in order, with its cell read as a number or a time.
select {{ value }} as value, {{ unreadable }} as unreadable
from sampled
