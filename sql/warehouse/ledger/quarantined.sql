-- Grain: one row per quarantined decision in the window. Returns their count by reason.
create or replace temp view _quarantined as from _set_aside where kind = 'decisions' and fate = 'quarantined';
select reason, count(*) from _quarantined group by 1
