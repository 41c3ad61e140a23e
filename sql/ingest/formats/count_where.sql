-- Grain: one row.
select count(*) from {{ relation | name }} where {{ test }}
