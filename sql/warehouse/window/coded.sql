-- Grain: one row per judgement in the window. Classes and groups are small codes; unmapped roles take no space.
-- Each table `_<column>_codes` gives the code of every spelling. judgements.sql says what the columns mean.
{% import "warehouse/window/macros.sql" as stored %}
{% set columns = settings.columns %}
{% set traceable = stored.traceable(settings) %}
{% set by_column = settings.reviewer_columns %}
{% set reviewed = columns.reviewer or by_column %}
{% set case_id = "d.row_case" if by_column else "d.counted_case" if columns.count else "d.case_id" %}
{% set late = settings.sources.outcomes is not none %}
{% set day = "local_day(d.decided_at, d.decided_at_utc)" %}
{% set local_time = "local_time(d.decided_at, d.decided_at_utc)" %}
{# A decision is read from its label, or else from the side of the threshold that its score is on. #}
{% macro decision(subject) %}
{% if subject in derived %}
{% set score = columns.score_of(subject) %}
{% set passes = "d." ~ scores[subject] ~ (" > " if score.at_least is none else " >= ") ~ score.threshold | double %}
(case when {{ passes }} then {{ settings.positive_index }} when not {{ passes }} then {{ 1 - settings.positive_index }} end)::tinyint
{%- elif subject == "human" and by_column %}
d.human_code
{%- else %}
_{{ subject }}_codes.code
{%- endif %}
{% endmacro %}
{# Where no person saw the case, what the log holds in a person's columns tells of no person. #}
{% macro unseen() %}
{% if routes %}
coalesce(coalesce(d.{{ routes[0] }}, '') in ({{ routes[1] | map("text") | join(", ") or "null" }}), false)
{%- else %}
({{ decision("human") }} is null)
{%- endif %}
{% endmacro %}
{% macro if_seen(value) %}{{ "(case when not " ~ unseen() ~ " then " ~ value ~ " end)" if settings.automatic else value }}{% endmacro %}

{% if columns.reviewer %}
create or replace temp table _reviewer_codes as
select reviewer as spelling, (row_number() over () - 1)::integer as code
from (select distinct reviewer from current_decisions where reviewer is not null);
{% elif reviewer_names %}
create or replace temp table _reviewer_codes as
select unnest([{{ reviewer_names | map("text") | join(", ") }}]) as spelling, unnest(range({{ reviewer_names | length }}))::integer as code;
{% endif %}

create or replace temp table _judgements as
with coded as (
    select
{% if columns.decided_at %}
        {{ day }} as day,
{% endif %}
{% if settings.cases_repeat or by_column %}
        {{ case_id }} as case_id,
{% endif %}
{% if (columns.case_id or by_column) and settings.scope.allows("patterns") %}
        {{ "keyed_draw" if settings.keyed_ids else "case_draw" }}({{ case_id }}) as draw,
{% endif %}
{% if sampled | default(false) %}
        d.case_id as sampled_case,
{% endif %}
{% for role in ("model_version", "advice_shown") if columns[role] %}
        {{ if_seen("d." ~ role) if role == "advice_shown" else "d." ~ role }} as {{ role }},
{% endfor %}
{% for subject in (labels + derived) | unique %}
        {{ if_seen(decision(subject)) if subject.startswith("human") else decision(subject) }} as {{ subject }},
{% endfor %}
{% for name in stages %}
        _{{ name }}_codes.code as {{ name }},
{% endfor %}
{% for own in challengers | default([]) %}
        {{ own.decision }} as challenger_{{ loop.index0 }},
        {{ own.score }} as challenger_{{ loop.index0 }}_score,
        {{ own.faulty }} as challenger_{{ loop.index0 }}_faulty,
{% endfor %}
{% if settings.automatic %}
        {{ unseen() }} as automatic,
        (case when {{ unseen() }} then {{ decision("human") }} end)::tinyint as human_set_aside,
{% endif %}
{% if columns.weight %}
        d.weight,
{% endif %}
{% for subject, role in scores.items() %}
        {{ "d." ~ role if subject == "model" else if_seen("d." ~ role) }} as {{ subject }}_score,
{% endfor %}
{% if reviewed %}
        {{ if_seen("_reviewer_codes.code") }} as reviewer,
{% endif %}
{% for role in named | default([]) %}
        {{ "_unit_names.name" if role == "unit" else if_seen("_override_reason_names.name") }} as {{ role }},
{% endfor %}
{% for name in categories %}
        _{{ name }}_codes.code as {{ name }},
{% endfor %}
{% for name, value in numbers.items() %}
        {{ value }} as {{ name }},
{% endfor %}

{% if identify %}
        -- Where the row came from.
        d.load_id,
        d.position,
        {{ 'd.copy, d."count",' if columns.count }}
        {{ "d.case_id" if columns.case_id else "null::varchar" }} as logged_case,
        {{ if_seen("_reviewer_codes.spelling") if reviewed and settings.scope.allows("per_reviewer") else "null::varchar" }} as pseudonym,
{% endif %}

        -- Behaviour.
        {{ traceable }} as traceable,
{% for name in ("tone", "tone_words", "tone_known") if toned %}
        case when {{ traceable }} then d.{{ name }} end as {{ name }},
{% endfor %}
{% if columns.response_seconds and settings.scope.allows("traces") %}
        case when {{ traceable }} and d.response_seconds >= 0 then {{ if_seen("d.response_seconds") }} end as response_seconds,
{% endif %}
{% if columns.confidence and settings.scope.allows("traces") %}
        case when {{ traceable }} then {{ if_seen("d.confidence") }} end as confidence,
{% endif %}
{% if timed %}
{% set has_time = stored.has_time(settings) ~ (" and " ~ local_time ~ "::time <> time '00:00'" if settings.timezone != "UTC") %}
        (case when {{ has_time }} then {{ if_seen("hour(" ~ local_time ~ ")") }} end)::tinyint as hour,
{% if reviewed and not settings.layout %}
{% set counted = has_time ~ " and _reviewer_codes.code is not null and " ~ if_seen(decision("human")) ~ " is not null" %}
        -- Decisions at the same moment share a position, so that the order of rows cannot matter.
        (case when {{ counted }} then rank() over (
            partition by _reviewer_codes.code, case when {{ counted }} then {{ day }} end
            order by in_utc(d.decided_at, d.decided_at_utc)
        ) end)::integer as day_position,
{% endif %}
{% endif %}

{% if settings.layout %}
        -- Ratings, which ratings_rows.sql takes over. Adding 0 turns -0 into 0.
        {{ "d.text_origin = 'model'" if columns.text_origin else "null::boolean" }} as generated,
{% for slot in settings.layout.slots %}
{% set column = slot.stored | name %}
        {{ "coalesce(late." ~ column ~ ", d." ~ column ~ ")" if late and slot.role == "outcome" else "d." ~ column }} + 0.0 as r{{ loop.index0 }},
{% endfor %}
{% if columns.case_id %}
        {{ case_id }} as rated_case,
{% endif %}
{% if columns.construct_ %}
        (list_position([{{ constructs | map("text") | join(", ") }}], d.construct) - 1)::smallint as construct_code,
{% endif %}
{% endif %}
    from {{ "_by_reviewer" if by_column else "current_decisions" }} as d
{% if late and settings.layout %}
    left join current_outcomes as late using ({{ outcome_key | join(", ") }})
{% elif late %}
    left join (select case_id as _case, outcome as _late_outcome from current_outcomes) on _case = d.case_id
{% endif %}
{% if columns.reviewer %}
    left join _reviewer_codes on _reviewer_codes.spelling = d.reviewer
{% elif by_column %}
    left join _reviewer_codes on _reviewer_codes.code = d.reviewer_place
{% endif %}
{% for role in labels if not (by_column and role == "human") %}
    left join _{{ role }}_codes on _{{ role }}_codes.spelling = {{ "coalesce(_late_outcome, d.outcome)" if late and role == "outcome" else "d." ~ role }}
{% endfor %}
{% for name, column in stages.items() %}
    left join _{{ name }}_codes on _{{ name }}_codes.spelling = d.{{ column | name }}
{% endfor %}
{% for role in named | default([]) %}
    left join _{{ role }}_names on _{{ role }}_names.spelling = d.{{ role }}
{% endfor %}
{% for name, spelling in categories.items() %}
    left join _{{ name }}_codes on _{{ name }}_codes.spelling = {{ spelling }}
{% endfor %}
)

{% set final = stored.end_to_end(stages | list, settings) if stages else stored.first_known(["human", "model"] | select("in", labels + derived) | list) %}
{% if settings.automatic and (settings.cases_repeat or by_column) %}
-- A case is automatic if no person saw any of its rows. One row says so, so that counting them counts cases.
, flagged as (
    select * replace (
        case
            when not automatic then false
            when bool_and(automatic) over (partition by case_id) and row_number() over (partition by case_id order by coded) = 1 then true
        end as automatic
    )
    from coded
)
{% endif %}

{% from "warehouse/window/outcomes.sql" import set_aside %}
select
    * {{ set_aside(observed_when and final ~ " in (" ~ observed_when | join(", ") ~ ")", mature_through | default(none)) }}
{% if settings.automatic or stages %}
    , {{ final }} as final
{% endif %}
from {{ "flagged" if settings.automatic and (settings.cases_repeat or by_column) else "coded" }}
