-- Grain: one row per judgement in the window. It is `table`, with a null column for each role that is not mapped.
-- Besides these, g0, g1... are indexes into each attribute's groups, and s0, s1... into each stratum column's
-- values. f0, f1... are the features, x0, x1... the factors, and stage_0, stage_1... the decisions of a funnel.
-- challenger_0... are other models' decisions, null where not scored, each with a `_score` and a flag `_faulty`.
{% macro column(name, type) %}{{ "null::" ~ type ~ " as " ~ name ~ "," if name not in present }}{% endmacro %}
create or replace temp view judgements as
select
    *,
    {{ column("day", "date") }}
    {{ column("case_id", "varchar") }}           -- only where a case can have several rows
    {{ column("reviewer", "integer") }}          -- an arbitrary code
    {{ column("human", "tinyint") }}             -- these four are indexes into the classes
    {{ column("model", "tinyint") }}
    {{ column("human_initial", "tinyint") }}
    {{ column("outcome", "tinyint") }}
    {{ column("final", "tinyint") }}             -- the decision that took effect, with `automatic` or `stages`
    {{ column("automatic", "boolean") }}         -- no person saw the case; true on one of its rows, null on any others
    {{ column("human_set_aside", "tinyint") }}   -- what the log gave as the human decision where no person saw the case
    {{ column("outcome_logged", "boolean") }}    -- these three, where a setting can set outcomes aside: the log has one,
    {{ column("revealed", "boolean") }}          -- the decision is one of `outcome_observed_when`, if that is set,
    {{ column("mature", "boolean") }}            -- and the case is old enough for `outcome_matures_after`, likewise
    {{ column("weight", "double") }}             -- a sampling weight
    {{ column("label_weight", "double") }}       -- with `labelled: by_model`, on a row with the reference: the cases it stands for
    {{ column("human_score", "double") }}
    {{ column("model_score", "double") }}
    {{ column("human_initial_score", "double") }}
    {{ column("model_version", "varchar") }}
    {{ column("unit", "varchar") }}              -- these two by name, in the window's commonest spelling; null if blank.
    {{ column("override_reason", "varchar") }}   -- It may be free text that names people: never publish it as it is
    {{ column("draw", "bigint") }}               -- 53 bits that follow from the case's id alone, for sampling cases
    {{ column("advice_shown", "boolean") }}
    {{ column("traceable", "boolean") }}         -- false without consent or after a withdrawal, which blanks the rest
    {{ column("response_seconds", "double") }}
    {{ column("confidence", "double") }}
    {{ column("hour", "tinyint") }}              -- in the audit's zone
    {{ column("day_position", "integer") }}      -- 1 for the reviewer's first decision of the day
    {{ column("tone", "double") }}               -- of the case's text
    {{ column("tone_words", "integer") }}        -- null where there is no text
    {{ column("tone_known", "integer") }}
from {{ table }}
