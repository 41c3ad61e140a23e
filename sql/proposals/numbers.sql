-- Grain: one row per cell of a user's column, read as a number.
select {{ number.value }} as value, {{ number.unreadable }} as bad from cells
