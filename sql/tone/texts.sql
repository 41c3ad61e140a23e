-- Grain: one row per distinct text that lacks a score from today's scorer, numbered from 0.
-- `_scores` starts empty, and gets a row for each of them.
create or replace temp table _scores (number bigint, tone double, tone_words integer, tone_known integer);

create or replace temp table _texts as
select row_number() over () - 1 as number, text
from (
    select distinct text from live_decisions
    where text is not null{{ "" if staged else " and tone_scorer is distinct from $scorer" }}
)
