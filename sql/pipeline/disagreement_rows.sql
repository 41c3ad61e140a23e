-- Grain: one row per row of `judgements`, with names in place of codes. The cases of a counted row are one row again.
{% macro named(code, names) %}([{{ names | map("text") | join(", ") }}]::varchar[])[{{ code }}::integer + 1]{% endmacro %}
{% macro listed(tests) %}
list_filter([{% for label, conditions in tests %}case when {{ conditions | join(" and ") }} then {{ label | text }} end, {% endfor %}null::varchar], lambda x: x is not null)
{% endmacro %}
insert into disagreement_rows by name
select
    j.load_id,
    j.position,
    j.logged_case as case_id,
    j.pseudonym as reviewer,
    j.day,
{% for role in ("human", "model", "outcome", "human_initial") %}
    ({{ named("j." ~ role, classes) }}) as {{ role }},
{% endfor %}
    case
        when j.human = j.model then 'agree'
        when j.human is null or j.model is null then null
{% if favourable %}
{% set good = "(" ~ favourable | join(", ") ~ ")" %}
        when j.human in {{ good }} and j.model not in {{ good }} then 'to_favourable'
        when j.model in {{ good }} and j.human not in {{ good }} then 'to_unfavourable'
{% endif %}
        else 'other'
    end as direction,
    case
        when j.human is null or j.model is null or j.outcome is null then null
        when j.human = j.outcome and j.model = j.outcome then 'both'
        when j.human = j.outcome then 'human'
        when j.model = j.outcome then 'model'
        else 'neither'
    end as who_was_right,
{% for name, (code, names) in categories.items() %}
    ({{ named("j." ~ code, names) }}) as {{ name | name }},
{% endfor %}
{% for name, value in numbers.items() %}
    {{ value }} as {{ name | name }},
{% endfor %}
{% for name, tests in patterns.items() %}
    {{ listed(tests) }} as {{ name }},
{% endfor %}
    j.model_score,
    j.human_score,
    j.model_version,
    j.advice_shown,
    j.response_seconds,
    j.confidence,
    j.hour,
    j.day_position,
    j.tone
from judgements as j
{{ "where j.copy = 0" if "count" in numbers }}
