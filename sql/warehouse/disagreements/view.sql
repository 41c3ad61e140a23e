-- Grain: one row per judgement. It uses no macro or extension, so that any DuckDB client can read it.
create or replace view disagreements as
select
    case_id,
{% if per_reviewer %}
    reviewer,
{% endif %}
    day,
    human,
    model,
    outcome,
    human_initial,
    direction,
    who_was_right,
    model_score,
    human_score,
    uncertainty,
    model_version,
    advice_shown,
{% for name, permitted in behaviour.items() %}
    case when {{ permitted }} then {{ name }} end as {{ name }},
{% endfor %}
{% for name in groups %}
    {{ name | name }},
{% endfor %}
{# A feature is a number, unless some period has read it as a category. #}
{% for category, number in features.items() %}
{% if category in categorical %}
    coalesce({{ category | name }}, {{ number | name }}::varchar) as {{ category | name }},
{% else %}
    {{ number | name }} as {{ category | name }},
{% endif %}
{% endfor %}
    case when {{ patterns }} and case_patterns is not null then list_concat(case_patterns, trace_patterns) end as patterns
from disagreement_rows
