-- Grain: one row per load, with whether it still stands for its part.
select *, load_id in (select load_id from standing_loads) as stands from loads
