-- Grain: stated for each table in schema.sql. Brings format 1 to format 2, inside one transaction.
-- Snapshots keep their bytes: bundles/upgrades.py reads those of format 1.
create table withdrawals (
    load_id integer not null,
    action varchar not null,
    reason varchar not null,
    versions bigint not null
);

create table listings (kind varchar not null, warnings varchar[] not null);

-- Folders named key=value were not columns yet, so the files below them are read once more.
update loads set reading = '' where regexp_matches(source, '=.*/');
