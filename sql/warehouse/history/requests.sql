-- Grain: one row per withdrawal that was asked for, and per undoing of one, oldest first.
select
    load_id,
    kind,
    source,
    reason,
    versions,
    strftime(loaded_at, '%Y-%m-%d') as made_on,
    first_day::varchar as first_day,
    last_day::varchar as last_day,
    sha256,
    stamp,
    status = 'withdrawn' as whole,
    undoes is not null as is_undo,
    undoes is null and load_id not in (select undoes from withdrawals where undoes is not null) as stands,
    -- To withdraw one of two equal files says nothing against their rows.
    status = 'withdrawn' and sha256 <> ''
        and sha256 not in (select sha256 from standing_loads as other where other.kind = loads.kind) as bars_copies
from withdrawals
join loads using (load_id)
where cause = 'request'
order by load_id
