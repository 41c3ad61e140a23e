{# Macros: the expressions that staging makes stored columns from, and tells kinds of row apart by. #}

{# The expression that `values` lists for a cell's spelling. #}
{% macro look_up(text, values, otherwise) %}
{% if values %}
    (case {{ text }}{% for spelling, value in values.items() %} when {{ spelling | text }} then {{ value }}{% endfor %} else {{ otherwise }} end)
{%- else %}
    {{ otherwise }}
{%- endif %}
{% endmacro %}

{% macro number(value) %}{{ value | double }}{% endmacro %}

{% macro among(text, spellings) %}
    {% if spellings %}({{ text }} in ({{ spellings | map("text") | join(", ") }})){% else %}false{% endif %}
{% endmacro %}

{% macro without(text, spellings) %}
    {% if spellings %}(case when not {{ among(text, spellings) }} then {{ text }} end){% else %}{{ text }}{% endif %}
{% endmacro %}

{# ASCII with no space needs no trimming, and telling that costs far less. #}
{% macro trimmed(text) %}
    (case when strlen({{ text }}) = length({{ text }}) and not contains({{ text }}, ' ') then {{ text }} else trim({{ text }}) end)
{%- endmacro %}

{# Parquet writes an enum without building a dictionary, and reads it back as text. `spellings` holds every value, so
   the cast cannot fail. Told that, DuckDB casts a dictionary rather than its rows. #}
{% macro as_enum(text, spellings) %}
    {% if spellings %}try_cast({{ text }} as enum({{ spellings | map("text") | join(", ") }})){% else %}{{ text }}{% endif %}
{% endmacro %}

{% macro unless_longer(value, most, instead) %}
    (case when length({{ value }}) > {{ most }} then {{ instead | text }} else {{ value }} end)
{%- endmacro %}

{% macro all_of(tests) %}coalesce(({{ tests | join(") and (") }}), false){% endmacro %}

{% macro only_if(test, value) %}(case when {{ test }} then {{ value }} end){% endmacro %}

{% macro infinite_if(test, value) %}(case when {{ test }} then 'infinity'::double else {{ value }} end){% endmacro %}

{% macro advice_shown(text, shown, withheld, missing) %}
    (case
        when {{ among(text, missing) }} then null
        when {{ among(text, shown) }} then true
        when {{ among(text, withheld) }} then false
    end)
{%- endmacro %}

{% macro none_of(text, spellings) %}({{ text }} is not null and not {{ among(text, spellings) }}){% endmacro %}

{% macro present(role) %}(case when _rows.{{ role }} is not null then 'present' end){% endmacro %}

{% macro inside(role, low, high) %}(_rows.{{ role }} between {{ low | double }} and {{ high | double }}){% endmacro %}

{% macro instant(time) %}in_utc({{ time }}, {{ time }}_utc){% endmacro %}

{# What the label in this place of `spelled` stands for, in repeats.sql. #}
{% macro meaning(place) %}nullif(m{{ place }}._meaning, '(unknown)'){% endmacro %}
