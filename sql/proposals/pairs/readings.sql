-- Grain: one row per reading of a pair and each of its two cases. For SQLite: a table of the inbox.
-- Erasure and retention find rows by `case_id` and `author`. An author's latest reading of a pair stands.
{% if part == "table" %}
create table if not exists pair_readings (
    id integer primary key autoincrement,
    reading integer not null,   -- the same in its two rows
    side text not null,         -- refused or approved
    case_id text not null,
    attribute text not null,
    explained integer not null, -- 1 if the files explain why the decisions differ
    note text not null,
    author text not null,
    given_at text not null      -- ISO 8601, in UTC
)
{% else %}
-- A note can speak of both cases, so it goes with either.
create trigger if not exists pair_goes_whole after delete on pair_readings
begin delete from pair_readings where reading = old.reading; end
{% endif %}
