{# Macros: expressions that reach inside a nested value. Text that is not JSON has nothing inside it. #}

{% macro field(struct, position) %}struct_extract_at({{ struct }}, {{ position }}){% endmacro %}

{% macro item(list, position) %}list_extract({{ list }}, {{ position + 1 }}){% endmacro %}

{% macro as_json(value, is_text) %}{{ "try_cast(%s as json)" % value if is_text else "to_json(%s)" % value }}{% endmacro %}

{% macro as_text(value) %}({{ value }})::varchar{% endmacro %}

{% macro json_text(json, pointer) %}json_extract_string({{ json }}, {{ pointer | text }}){% endmacro %}

{# As a key of the record itself is read. #}
{% macro json_cell(json, pointer, comma) %}
{% if comma %}
    case when json_type({{ json }}, {{ pointer | text }}) = 'DOUBLE' then replace({{ json_text(json, pointer) }}, '.', ',')
        else {{ trimmed(json_text(json, pointer)) }} end
{%- else %}
    {{ trimmed(json_text(json, pointer)) }}
{%- endif %}
{% endmacro %}

{% macro trimmed(text) %}trim({{ text }}, {{ " \t\r\n\u00a0\ufeff" | text }}){% endmacro %}

{# Some writers leave the brackets off a list of one. #}
{% macro json_items(json) %}
    (case json_type({{ json }}) when 'ARRAY' then json_extract({{ json }}, '$[*]') when 'OBJECT' then [{{ json }}] end)
{%- endmacro %}

{% macro objects(relation, json) %}select {{ json }} as json from {{ relation | name }}{% endmacro %}

{% macro is_list(json) %}json_type({{ json }}) = 'ARRAY'{% endmacro %}

{% macro is_empty(items) %}coalesce(len({{ items }}), 0) = 0{% endmacro %}

{% macro differ(outer, inner) %}
    {{ as_text(inner) }} is not null and {{ as_text(inner) }} is distinct from {{ as_text(outer) }}
{%- endmacro %}
