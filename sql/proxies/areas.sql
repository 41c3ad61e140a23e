-- Grain: one row per area with rows enough for an estimate of its own. Places start at 1: 0 is for all the rest.
create or replace temp table _proxy_areas as
select area, row_number() over (order by count(*) desc, area) as place
from _proxy_rows
group by area
having count(*) >= $least
qualify place <= $most
