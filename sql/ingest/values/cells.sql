{# Macros: expressions that read one cell of any type as text. #}

{% set padding = " \t\r\n\u00a0\u202f\u200b\u200e\u200f\ufeff" | text %}

{% macro trimmed(text) %}trim({{ text }}, {{ padding }}){% endmacro %}

{# Spelt as a CSV file would have it; null where it is blank or NaN. #}
{% macro as_text(cell, type) %}
{% if type in ("FLOAT", "DOUBLE") %}
    (case
        when isnan({{ cell }}) then null
        {# DuckDB may cast a whole dictionary, its NaN too. #}
        when {{ cell }} = trunc({{ cell }}) and abs({{ cell }}) < 1e18 then try_cast({{ cell }} as bigint)::varchar
        else {{ cell }}::varchar
    end)
{%- elif type.endswith("]") or type.startswith(("STRUCT", "MAP")) %}
    {{ unless_blank("to_json(%s)::varchar" % cell) }}
{%- elif type.startswith("DECIMAL") %}
    regexp_replace(regexp_replace({{ cell }}::varchar, '\.0*$|(\.\d*[1-9])0+$', '\1'), '^(-?)(\.|$)', '\10\2')
{%- elif type.endswith(("BOOLEAN", "INT", "INTEGER")) %}
    {{ cell }}::varchar
{%- elif type == "BLOB" %}
    {{ unless_blank("coalesce(try(decode(%s)), %s::varchar)" % (cell, cell)) }}
{%- elif type == "JSON" %}
    {{ unless_blank("(%s ->> '$')" % cell) }}
{%- else %}
    {{ unless_blank(cell if type == "VARCHAR" else cell ~ "::varchar") }}
{%- endif %}
{% endmacro %}

{# Comparing is far cheaper than trimming, and white space sorts before "!". #}
{% macro unless_blank(text) %}
    (case when {{ text }} >= '!' then {{ text }} when {{ trimmed(text) }} <> '' then {{ text }} end)
{%- endmacro %}

{% macro with_decimal_comma(text) %}replace({{ text }}, '.', ','){% endmacro %}

{# As `text.fold` does it. #}
{% macro folded(text) %}
    regexp_replace(
        replace(regexp_replace(nfc_normalize(lower({{ trimmed(text) }})), '[\s\pZ]+', ' ', 'g'), '−', '-'),
        '^([+-]?\d+)(,00?|\.0+)$', '\1'
    )
{%- endmacro %}

{# Null, or one of `words`. Those that a user `declared` need the whole of `text.fold`, which is slower.
   `in` would be turned into a join, which does not keep the rows in order. #}
{% macro is_missing(text, words, declared) %}
    ({{ text }} is null or list_position(
        [{{ words | map("text") | join(", ") }}],
{% if declared %}
        {{ folded(text) }}
{% else %}
        lower({{ trimmed(text) }})
{% endif %}
    ) is not null)
{%- endmacro %}
