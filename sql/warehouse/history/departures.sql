-- Grain: one row per load that found a part, or some of its rows, to have left the source.
-- It is routine if they left in their turn: the oldest files are archived, a table's oldest rows are purged, or a file
-- holds the latest days only. Rows that an undo has just restored do not, nor those that a later export of the same
-- days leaves out.
with reads as (
    select
        *,
        lag(first_day) over part as earlier_first,
        lag(last_day) over part as earlier_last,
        lag(rows_accepted) over part as earlier_rows
    from loads
    where kind = $kind and status in ('loaded', 'empty')
    window part as (partition by source order by load_id)
),

after_undo as (
    select load_id from loads where kind = $kind qualify lag(status) over (partition by source order by load_id) = 'restored'
),

parts as (
    select
        source,
        source_rank,
        min(run) as first_run,
        min(first_day) as first_day,
        max(last_day) as last_day,
        arg_max(status, load_id) as status,
        max(load_id) as load_id
    from loads_in_force
    where kind = $kind and source in (select source from reads where status = 'loaded')
    group by all
),

turns as (
    select
        *,
        lag(status in ('removed', 'empty'), 1, true) over (order by last_day, source_rank) as in_turn,
        last_day > first_day and max(first_run) filter (status = 'loaded') over (partition by first_day) > first_run as replaced
    from parts
    where status <> 'withdrawn'
)

select load_id, source, true as part_gone, in_turn and replaced is not true as routine from turns where status = 'removed'
union all
select
    reads.load_id,
    source,
    false,
    coalesce(case
        when reads.load_id in (from after_undo) then false
        when reads.status = 'empty' then $batched and in_turn
        else (reads.first_day > earlier_first or n >= earlier_rows) and ($batched or coalesce(reads.last_day > earlier_last, true))
    end, false)
from reads
join (select by_load as load_id, count(*) as n from retirements where fate = 'vanished' group by all) using (load_id)
left join turns using (source)
