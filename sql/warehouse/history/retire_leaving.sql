-- Grain: one row per version in `_leaving`, withdrawn by the load of its part that came after $before.
insert into retirements
select _leaving.load_id, position, 'withdrawn', loads.load_id from _leaving join loads using (source) where loads.load_id > $before
