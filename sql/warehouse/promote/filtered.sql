-- Grain: one row per key that the query has filtered out of a batch in this run.
create temp table if not exists _filtered_{{ kind }} (case_id varchar, reviewer varchar, construct varchar);
{% if keys %}
insert into _filtered_{{ kind }} by name (select {{ key | join(", ") }} from {{ keys }} except select {{ key | join(", ") }} from _incoming)
{% endif %}
