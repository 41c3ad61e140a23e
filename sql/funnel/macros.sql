{# Macros: what became of a case. `stages` are their columns in order, and `passes` the favourable classes. #}

{# How many stages it passed before the first that it did not. Null unless it entered the first. #}
{% macro passed(stages, passes) %}
case
    when final is null then null
{% for stage in stages %}
    when ({{ stage }} in ({{ passes | join(", ") }})) is not true then {{ loop.index0 }}
{% endfor %}
    else {{ stages | length }}
end
{%- endmacro %}

{# The first stage that refused it; or the number of stages if it got through, and one more if it was left undecided. #}
{% macro fate(stages, passes) %}
case
    when final is null then null
    when final in ({{ passes | join(", ") }}) then {{ stages | length }}
{% for stage in stages %}
    when {{ stage }} not in ({{ passes | join(", ") }}) then {{ loop.index0 }}
{% endfor %}
    else {{ stages | length + 1 }}
end
{%- endmacro %}
