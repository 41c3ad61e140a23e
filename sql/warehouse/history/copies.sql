-- Grain: one row per file that has left its source, and file that is there with the same bytes.
create or replace temp table _copies as
with stored as (
    select source, sha256, gone.load_id is not null as gone
    from standing_loads
    left join (select kind, source, load_id from gone_parts) as gone using (kind, source)
    where kind = $kind and status = 'loaded'
)

select old.source, new.source as copy from (from stored where gone) as old join (from stored where not gone) as new using (sha256)
