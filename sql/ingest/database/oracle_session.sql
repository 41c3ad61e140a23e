-- Grain: no rows.
set transaction read only
