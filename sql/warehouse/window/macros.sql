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
