{# Macros: the expressions that the queries on groups known by probability share. #}

{% macro held(stored, certain) %}({{ stored | name }} * {{ certain }})::integer{% endmacro %}

{# Areas are never named, so a hash serves, however many there are. A blank has one too. #}
{% macro area_code(stored) %}(md5_number(lower(coalesce({{ stored | name }}, ''))) >> 65)::bigint{% endmacro %}
