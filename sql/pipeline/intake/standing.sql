-- Grain: one row per part of the decisions source that stands as it was read under $fingerprint.
from standing_loads where kind = 'decisions' and reading = $fingerprint order by load_id
