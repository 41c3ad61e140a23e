-- Grain: none. Drops the working tables, so that their memory is free for the next step.
drop view if exists count_case_decisions;
drop table if exists count_cases;
drop table if exists count_cells;
drop table if exists count_bands;
