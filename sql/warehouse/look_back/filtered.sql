-- Grain: one row, if the query has tonight filtered out a key that one of the batches $sources holds.
select 1
from live_{{ kind }} as live
semi join _filtered_{{ kind }} as filtered
    on {% for column in key %}{{ " and " if not loop.first }}live.{{ column }} is not distinct from filtered.{{ column }}{% endfor %}

where load_id in (select load_id from loads where source in (select unnest($sources::varchar[])))
limit 1
