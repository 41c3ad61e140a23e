-- Grain: one row per line that is not blank. `json` is null where the line is not a JSON object.
select case when starts_with(json, '{') then json end as json
from read_ndjson_objects(
    {{ path | text }}, ignore_errors = true, compression = 'uncompressed', hive_partitioning = false
)
