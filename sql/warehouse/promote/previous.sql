-- Grain: one row, for the last load before $load that stored a part's rows.
from loads where kind = $kind and source = $source and status = 'loaded' and load_id < $load order by load_id desc limit 1
