-- Grain: stated for each table in schema.sql. Brings format 1 to format 2, inside one transaction.
-- Snapshots keep their bytes: bundles/upgrades.py reads those of format 1.
create table withdrawals (
    load_id integer not null,
    cause varchar not null,
    reason varchar,
    versions bigint not null,
    undoes integer
);

-- A local file's stamp is its size and two times.
alter table loads add column run integer;
alter table loads add column bytes bigint;
alter table loads add column modified_ns bigint;
update loads set
    run = 0,
    bytes = try_cast(regexp_extract(stamp, '^(\d+):(\d+):\d+$', 1) as bigint),
    modified_ns = try_cast(regexp_extract(stamp, '^(\d+):(\d+):\d+$', 2) as bigint);

create table listings (kind varchar not null, warnings varchar[] not null);

-- Folders named key=value were not columns yet, so the files below them are read once more.
update loads set reading = '' where regexp_matches(source, '=.*/');
