-- Grain: one row per load that says something of its whole part, and has not been undone.
create or replace temp view loads_in_force as
select * from loads anti join withdrawals on undoes = loads.load_id where status <> 'trimmed';

-- Grain: one row per load that describes its source today: the latest good one, and a blocked or held one after it.
create or replace temp view standing_loads as
select * from loads_in_force
where status <> 'restored'
window source as (partition by kind, source)
qualify status in ('blocked', 'held') and load_id = max(load_id) over source
    or status <> 'withdrawn' and load_id = max(load_id) filter (status not in ('blocked', 'held', 'removed')) over source;

-- Grain: one row per part that has left its source or is withdrawn, with the load that says so.
create or replace temp view gone_parts as
select kind, source, load_id, status from loads_in_force
qualify status in ('removed', 'withdrawn') and load_id = max(load_id) over (partition by kind, source);

-- Grain: one row per time that a version was withdrawn.
create or replace temp view withdrawn_versions as
select retirements.load_id, position, by_load, undo.load_id as undone_by
from retirements
left join withdrawals as undo on undoes = by_load
where fate = 'withdrawn';

-- Grain: one row per load, with its place in the natural order of paths; and one more for each load (`under`) that
-- comes before it, though that file's name extends its own, with the place just below that file. See window/lowered.sql.
-- Names are taken from source_rank (ingest/paths.py), where a number begins with its length, so 10 does not extend 1.
create or replace temp view places as
with named as (
    select
        load_id,
        dense_rank() over (order by source_rank) as path_rank,
        regexp_extract(split_part(source_rank, chr(1), 1), '[^\x02]*$') as name,
        regexp_replace(name, '\x03[^\x03]*(\x03gz)?$', '') as stem
    from loads
),

extending as (select *, left(stem, unnest(range(1, length(stem)))) as start from named)

select load_id, under, row_number() over (order by beside, length(stem), path_rank, load_id) as place
from (
    select load_id, stem, path_rank, null as under, path_rank as beside from named
    union all
    select base.load_id, base.stem, base.path_rank, longer.load_id, longer.path_rank
    from named as base
    join extending as longer on longer.start = base.stem and longer.name > base.name and longer.path_rank < base.path_rank
);

-- Grain: one row per version that has not been withdrawn.
{% for kind in ("decisions", "outcomes") %}
create or replace temp view live_{{ kind }} as
select * from {{ kind }}_versions
anti join (from withdrawn_versions where undone_by is null) using (load_id, position);
{% endfor %}
