-- Grain: one row per version that was in a part until that became empty or left its source.
insert into retirements
select load_id, position, $retirement, $load
from live_{{ kind }}
join loads using (load_id)
anti join retirements using (load_id, position)
where source = $source
