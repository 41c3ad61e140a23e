{# Macros: where files share a table, `_position` holds a file's number above the number of its row. #}

{% macro position(member, row) %}(({{ member }}::bigint << 32) + {{ row }}){% endmacro %}

{% macro member(position) %}({{ position }} >> 32){% endmacro %}

{% macro own(position) %}({{ position }} & 4294967295){% endmacro %}

{# The rows of one file, as they would be had it been staged alone. #}
{% macro rows_of(file, number) %}
    (select * replace ({{ own("_position") }} as _position) from {{ file }} where {{ member("_position") }} = {{ number }})
{%- endmacro %}
