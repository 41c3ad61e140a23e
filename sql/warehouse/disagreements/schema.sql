-- Grain: one row per judgement, as its period was last counted. Read it through the view `disagreements`.
-- Each group and feature gets a column when it is first written.
create table if not exists disagreement_rows (
    load_id integer not null,         -- with position, the version that it was made from
    position bigint not null,
    case_id varchar,
    reviewer varchar,
    day date,
    human varchar,
    model varchar,
    outcome varchar,
    human_initial varchar,
    direction varchar,
    who_was_right varchar,
    model_score double,
    human_score double,
    uncertainty double,
    model_version varchar,
    advice_shown boolean,
    response_seconds double,
    confidence double,
    hour tinyint,
    day_position integer,
    tone double,
    case_patterns varchar[],          -- null if no search was made
    trace_patterns varchar[]          -- those that test a trace or the tone, and so go when these do
)
