-- Grain: one row per load, with whether it still stands for its part.
-- To a period's figures, a part that is held back is as one that is blocked.
select
    * replace (if(status = 'held', 'blocked', status) as status),
    load_id in (select load_id from standing_loads) as stands
from loads
