-- Grain: one row per part of a source that has ever been read, with its latest status and what it last held.
select
    source,
    arg_max(status, load_id) as status,
    max(run) as run,
    coalesce(arg_max(sha256, load_id) filter (sha256 <> ''), '') as sha256,
    arg_max(stamp, load_id) as stamp
from loads_in_force
where kind = $kind
group by source, source_rank
order by source_rank
