-- Grain: one row per parsed row of a part, and one per row that the checks go on to set aside.
create or replace temp view _rows as from {{ rows }};
create or replace temp table _set_aside_rows (_position bigint, fate varchar, reason varchar)
