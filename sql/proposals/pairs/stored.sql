-- Grain: one row, with the latest day that has been counted, and what changes whenever a row is stored or withdrawn.
select (select max(day) from disagreement_rows), max(load_id), max(loaded_at)::varchar from loads
