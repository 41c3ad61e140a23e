{# Macros.
   Whether a row's decision falls in the window. The plain comparisons come first, so that whole blocks are skipped. #}
{% macro in_window(window) %}
{% if window %}
(
    decided_at >= date '{{ window.start }}' - 2 and decided_at < date '{{ window.end }}' + 2
    and local_day(decided_at, decided_at_utc) between date '{{ window.start }}' and date '{{ window.end }}' - 1
)
{% else %}
true
{% endif %}
{% endmacro %}
