-- Grain: one row per part of one source that has ever been read, with its latest load.
select
    source,
    status,
    sha256,
    reading as fingerprint,
    coalesce(restamped, stamp) as stamp,
    load_id,
    rows_read,
    max(rows_read) over (partition by source) as most_rows,
    arg_max({'bytes': bytes, 'sha256': sha256}, load_id) filter (status = 'loaded') over (partition by source) as stored,
    -- If it was blocked for its bad rows, how many of the rows read they stand for. A query may have dropped some.
    case when status = 'blocked' then bad / nullif(rows_quarantined, 0) * rows_read end as blocking_rows
from loads_in_force
left join (select load_id, arg_max(stamp, rowid) as restamped from stamps group by load_id) using (load_id)
left join (select load_id, count(*) as bad from set_aside where fate = 'quarantined' group by load_id) using (load_id)
where kind = $kind
qualify load_id = max(load_id) over (partition by source)
order by source_rank
