-- Grain: stated for each table.
-- A change to any schema file needs the same change in migrations/.
-- Rows are only ever added to these tables; erasure and retention are the only deletions.
-- A mapped role or attribute that has no column here gets one when it is first loaded.

-- Grain: one row.
create table format (
    version integer not null,
    system varchar not null,
    key_check varchar                 -- tells the pseudonym key that belongs to this warehouse, and does not reveal it
);

-- Grain: one row per load that the gate has judged. The result holds rules and counts, never a cell.
create table validations (load_id integer not null, result json not null);

-- Grain: one row per attempt to load a file or SQL batch, and per other event in the life of one. The status is
--   loaded, empty, duplicate, blocked, or held (it changed while it was read);
--   removed (it has left its source, and its rows stay);
--   withdrawn (all of it), trimmed (some rows were withdrawn) or restored: see `withdrawals`.
create table loads (
    load_id integer not null,
    kind varchar not null,            -- decisions or outcomes
    source varchar not null,
    source_rank varchar not null,     -- sorts in the sources' natural order
    sha256 varchar not null,
    stamp varchar,                    -- size and times of the file, to skip hashing one that has not been touched
    identity varchar not null,        -- four fingerprints of how it was read
    lineage varchar not null,
    mapping varchar not null,
    reading varchar not null,
    status varchar not null,
    message varchar,
    settings_at_fault boolean not null,
    warnings varchar[] not null,
    absent varchar[] not null,
    rows_read bigint not null,
    rows_added bigint not null,
    rows_filtered bigint not null,
    rows_accepted bigint not null,
    rows_duplicate bigint not null,
    rows_quarantined bigint not null,
    rows_barred bigint not null,      -- those of rows_filtered that had been erased or had expired
    first_day date,
    last_day date,
    loaded_at timestamp not null,
    run integer,                      -- the first load id of its run; 0 for those of format 1
    bytes bigint,
    modified_ns bigint                -- of a local file
);

-- Grain: one row per time that a file was found touched but unchanged, so that it is not fetched and hashed again.
create table stamps (load_id integer not null, stamp varchar not null);

-- Grain: one row per source, with the warnings about its folders. It is replaced whenever the source is listed.
create table listings (kind varchar not null, warnings varchar[] not null);

-- Grain: one row per batch of a database table, with its last cursor value. `series` stands for the table and cursor.
create table cuts (
    kind varchar not null,
    series varchar not null,
    name varchar not null,
    batch integer not null,
    cut varchar not null
);

-- Grain: one row per version of a key. Labels and groups are stored as the log spelt them.
create table decisions_versions (
    load_id integer not null,
    position bigint not null,
    case_id varchar,
    reviewer varchar,                 -- a keyed pseudonym
    untraced boolean,                 -- true where the reviewer has withdrawn or been erased
    decided_at timestamp,
    decided_at_utc boolean,
    updated_at timestamp,
    updated_at_utc boolean,
    outcome varchar
);

-- Grain: one row per version of a case's outcome, from the outcomes source.
create table outcomes_versions (
    load_id integer not null,
    position bigint not null,
    case_id varchar,
    updated_at timestamp,
    updated_at_utc boolean,
    outcome varchar
);

-- Grain: one row per thing that a later read of a source (by_load) found out about a stored version:
-- 'withdrawn' if it was rewritten, filtered out or quarantined; 'vanished' if it left the source, and so stays.
create table retirements (load_id integer not null, position bigint not null, fate varchar not null, by_load integer not null);

-- Grain: one row per load that withdrew a part's rows without reading it, or restored them.
create table withdrawals (
    load_id integer not null,
    cause varchar not null,           -- request; deleted (from a snapshot); moved (the same file has another path)
    reason varchar,                   -- of a request, as it was typed
    versions bigint not null,
    undoes integer                    -- the withdrawal that it takes back, whose retirements are then void
);

-- Grain: one row per row that was read and not accepted. `fate` is quarantined or duplicate.
create table set_aside (
    load_id integer not null,
    position bigint,
    source_row bigint,
    line bigint,
    fate varchar not null,
    reason varchar,
    case_id varchar,
    reviewer varchar,
    construct varchar,
    decided_at timestamp,
    decided_at_utc boolean
);

-- Grain: one row per published revision, with its figures, so that the next can say what moved.
create table revisions (
    period varchar not null,
    revision integer not null,
    figures_hash varchar not null,
    figures blob not null,            -- metrics.parquet
    snapshot blob not null,           -- what an export of it is made from (bundles/snapshot.py)
    through_load integer not null,
    settings json not null,
    version varchar not null,
    published_at timestamp not null
);

-- Grain: one row per signed revision or export, in the order of the chain.
create table bundles (number integer not null, name varchar not null, manifest_sha256 varchar not null);

-- Grain: one row per time that a period's publication was found to be, or was made, up to date.
create table checks (
    period varchar not null,
    through_load integer not null,
    through_day date not null,
    basis varchar not null,           -- the settings and the release that it was checked under, and its last mature day
    figures_hash varchar not null,
    judgements bigint not null,
    breaches integer not null,
    findings json not null,
    checked_at timestamp not null
);

-- Grain: one row per nightly run that finished. The latest day is the nightly cursor; a backfill adds none.
create table nights (
    day date not null,
    through_load integer not null,
    periods varchar[] not null,       -- the kinds of period that it brought up to date
    finished_at timestamp not null
);

-- Grain: one row per verdict imported from the inbox (proposals/inbox.sql). Only answers on a `labelled` sample reach a figure.
create table verdicts (
    id bigint not null,
    case_id varchar not null,
    why varchar not null,
    verdict varchar,
    blind boolean not null,
    author varchar not null,          -- a keyed pseudonym
    given_at varchar not null
);

-- Grain: one row per pattern of a period as it was last counted, which is replaced with the disagreement data set.
create table confirmed_patterns (first_day date not null, last_day date not null, rank integer not null, conditions json not null);
