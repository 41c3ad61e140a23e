-- Grain: none. Drops a source's view and the copy of its cells.
drop view if exists temp.{{ view | name }};
drop table if exists temp.{{ store | name }};
