{# Macros: the expressions that the queries on groups known by probability share. #}
{% import "ingest/values/cells.sql" as cells %}

{% macro held(stored, certain) %}try_cast({{ stored | name }} * {{ certain }} as integer){% endmacro %}

{# Areas are never named, so a hash serves, however many there are. A blank has one too. #}
{% macro area_code(stored, blanks) %}
{% set cell = stored | name %}
    (md5_number(case
        when {{ cells.is_missing(cell, blanks, false) }} then ''
        {# Folding is slow, and a name of plain words needs none. #}
        when regexp_full_match({{ cell }}, '[\w-]+( [\w-]+)*') then lower({{ cell }})
        else {{ cells.folded(cell) }}
    end) >> 65)::bigint
{%- endmacro %}

{# A row's probability of a group times its weight, in the probability's own units. #}
{% macro mass(group, weighted) %}{{ "(w * b%d)::bigint" % group if weighted else "b%d" % group }}{% endmacro %}

{# The sum of each product of two of the columns u0, u1..., for each pair of their places. #}
{% macro products(pairs, type) %}
{% for first, second in pairs %}
    coalesce(sum(u{{ first }}::{{ type }} * u{{ second }}), 0)::double as u{{ first }}_{{ second }},
{% endfor %}
{% endmacro %}
