-- Grain: none. Frees what the adjustment by factors made.
drop view if exists factor_rows;
drop table if exists factor_cases;
drop table if exists factor_strata
