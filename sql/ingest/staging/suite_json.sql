-- Grain: one row per record of a JSON file, with one key's value as JSON. It is null where the record lacks the key.
select json_extract(json, $pointer)::varchar as value
from read_json_objects($path, format = 'auto', hive_partitioning = false)
