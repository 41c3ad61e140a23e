-- Grain: one row per reviewer id in a part.
select distinct {{ value }} from {{ relation | name }}
