-- Grain: one row per case that a table of the inbox names. For SQLite.
select distinct cast(case_id as text) from {{ table | name }} where case_id is not null
