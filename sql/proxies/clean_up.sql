-- Grain: none. Drops what the count of groups known by probability made.
drop view if exists _proxy_moves;
drop view if exists _proxy_rows;
drop table if exists _proxy_areas;
drop table if exists _proxy_fit
