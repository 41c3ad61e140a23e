-- Grain: one row.
-- For PostgreSQL. Values are spelt and checksummed as text, so no server or role may choose the spelling.
begin isolation level repeatable read read only;  -- every statement sees the database as it was at one moment
select
    set_config('TimeZone', 'UTC', false),
    set_config('DateStyle', 'ISO, YMD', false),
    set_config('IntervalStyle', 'postgres', false),
    set_config('extra_float_digits', '3', false),
    set_config('client_encoding', 'UTF8', false),
    set_config('standard_conforming_strings', 'on', false),
    set_config('lock_timeout', '60s', false)
