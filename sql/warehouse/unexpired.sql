{# Macros. Whether a row of the outcomes source belongs to a case that has not expired, or whose id is in use again. #}
{% macro unexpired() %}
(case_id is null or mark(case_id) not in (from expired_cases) or case_id in (select case_id from decisions_versions))
{% endmacro %}
