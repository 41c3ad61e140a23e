-- Grain: one row per version that was in a part until that became empty.
insert into retirements
select load_id, position, 'vanished', $load
from live_{{ kind }}
join loads using (load_id)
anti join (from retirements where fate = 'vanished') using (load_id, position)
where source = $source
