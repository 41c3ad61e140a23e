{# Macros: the expressions that the queries on groups known by probability share. #}

{% macro held(stored, certain) %}try_cast({{ stored | name }} * {{ certain }} as integer){% endmacro %}

{# Areas are never named, so a hash serves, however many there are. A blank has one too. #}
{% macro area_code(stored) %}(md5_number(lower(coalesce({{ stored | name }}, ''))) >> 65)::bigint{% endmacro %}

{# A row's probability of a group times its weight, in the probability's own units. #}
{% macro mass(group, weighted) %}{{ "(w * b%d)::bigint" % group if weighted else "b%d" % group }}{% endmacro %}

{# The sum of each product of two of the columns u0, u1..., for each pair of their places. #}
{% macro products(pairs, type) %}
{% for first, second in pairs %}
    coalesce(sum(u{{ first }}::{{ type }} * u{{ second }}), 0)::double as u{{ first }}_{{ second }},
{% endfor %}
{% endmacro %}
