-- Grain: one row per load of a source, oldest first, with a text that no other warehouse's load of that number has.
select load_id || ' ' || loaded_at from loads where kind = $kind order by load_id
