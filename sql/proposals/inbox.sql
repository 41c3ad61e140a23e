-- Grain: stated for each table. For SQLite: opens a transaction on the inbox, and makes whatever it lacks.
-- A table that names anyone has `case_id` or `author`, by which erasure and retention find its rows.
begin immediate;

-- Grain: one row per verdict given. Rows are only added, except by erasure and retention.
-- An author's latest verdict on a case stands.
create table if not exists verdicts (
    id integer primary key autoincrement,
    item text not null,
    case_id text not null,
    why text not null,
    verdict text,           -- the class that the author holds to be right; null if they cannot tell
    blind integer not null, -- 1 if it was given before either decision was shown
    author text not null,
    given_at text not null  -- ISO 8601, in UTC
);

create trigger if not exists append_only before update on verdicts
begin select raise(abort, 'verdicts are append-only'); end;

-- Grain: one row per item ever offered, since a verdict may come back after a run has replaced the queue.
create table if not exists offered (item text primary key, case_id text not null, why text not null);

-- Grain: one row per case and author who has seen its decisions.
-- An empty author is anyone, since a spreadsheet can be passed round.
create table if not exists shown (case_id text not null, author text not null, primary key (case_id, author));

-- Grain: one row per sheet sent out, with the id of the last verdict that had been given by then.
create table if not exists sheets (sheet text primary key, through integer not null);

-- Grain: one row per verdict that came from a sheet.
create table if not exists from_sheets (
    id integer primary key, -- the verdict's
    case_id text not null,
    author text not null,
    sheet text not null,    -- empty if the file did not say
    saved real not null     -- when the file was last saved, or else uploaded, in seconds since 1970
);

create index if not exists verdicts_by_case on verdicts (case_id);
