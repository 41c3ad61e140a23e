-- Grain: one row per earlier version that the new load of its part does not show.
insert into retirements select load_id, position, fate, $load from _earlier where fate is not null
