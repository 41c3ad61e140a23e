{# Macros: expressions over the stored versions. #}

{# False without consent, or after a withdrawal. #}
{% macro traceable(settings) %}
(d.untraced is not true{{ " and d.consent is true" if settings.needs_consent }})
{%- endmacro %}

{# A date with no time is stored as midnight, so a time of exactly midnight counts as none. #}
{% macro has_time(settings) %}
{{ traceable(settings) }} and d.decided_at <> d.decided_at::date
{%- endmacro %}

{% macro first_known(values) %}
coalesce({{ values | join(", ") }})
{%- endmacro %}

{# What became of a case that entered the first stage: its last stage's decision if that is a pass, else its first
   refusal. One that was never refused, yet did not get through, takes the first class that is not favourable. #}
{% macro end_to_end(stages, settings) %}
{% set passes = "(" ~ settings.favourable_indexes | join(", ") ~ ")" %}
(case
    when {{ stages[0] }} is null then null
    when {{ stages[-1] }} in {{ passes }} then {{ stages[-1] }}
{% for stage in stages %}
    when {{ stage }} not in {{ passes }} then {{ stage }}
{% endfor %}
    else {{ range(settings.class_names | length) | reject("in", settings.favourable_indexes) | first }}
end)::tinyint
{%- endmacro %}

{# A rating of a long log, in the rows of one construct. #}
{% macro of_construct(value, code) %}
(case when construct_code = {{ code }} then {{ value }} end)
{%- endmacro %}

{# How the log spelt a group or a category. It is never null, so that a blank can be looked up too. #}
{% macro spelling(values) %}
coalesce({{ values | join(", ") }}, '')
{%- endmacro %}

{# The name of the band that a number lies in. There is one more name than edges. #}
{% macro band_name(value, edges, names, unknown) %}
case
    when {{ value }} is null then {{ unknown | text }}
{% for edge in edges %}
    when {{ value }} < {{ edge | double }} then {{ names[loop.index0] | text }}
{% endfor %}
    else {{ names[-1] | text }}
end
{%- endmacro %}
