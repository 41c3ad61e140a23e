-- Grain: one row per period, its latest check.
from checks
qualify rowid = max(rowid) over (partition by period)
