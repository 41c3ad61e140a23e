{# Macros: a column of the table `t` as text. The server spells every value, so no type is rounded or unknown on the way. #}
{% macro as_text(name, type, decimal) %}
{% set cell = "t." ~ name | name %}
{% set fraction = {
    "numeric": "trim_scale(%s)",
    "money": "trim_scale(%s::numeric)",
    "interval": "trim_scale(extract(epoch from %s)::numeric)",
    "real": "%s",
    "double precision": "%s",
}.get(type) %}
{% if fraction %}replace({{ fraction % cell }}::text, '.', {{ (decimal or ".") | text }}){% else %}{{ cell }}::text{% endif %}
{% endmacro %}
