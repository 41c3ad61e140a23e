-- Grain: one row, for the last load that stored a part's rows.
from loads where kind = $kind and source = $source and status = 'loaded' order by load_id desc limit 1
