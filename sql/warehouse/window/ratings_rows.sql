-- Grain: one row per case, human rater and construct, as logged. It takes over `_judgements`, which holds the coded rows of the log.
{% macro end(side, construct) %}[{{ scales | map(attribute=side) | map("double") | join(", ") }}][{{ construct }} + 1]{% endmacro %}
drop table if exists _log_rows;
{% if keyed %}
alter table _judgements rename to _log_rows;
{% else %}
-- Rows are numbered by their content, so that their order cannot matter.
create temp table _log_rows as
select *, (row_number() over (order by {{ content | join(", ") }}))::varchar as rated_case from _judgements;
{% endif %}

create or replace temp view _logged as
{% for construct, rater, slots in parts %}
{{ "union all" if not loop.first }}
select
    * exclude ({{ replaced | join(", ") }}),
    rated_case as case_id,
{% if "day" not in coded %}
    null::date as day,
{% endif %}
{% if rater is not none or "reviewer" not in coded %}
    {{ "null" if rater is none else rater }}::integer as reviewer,
{% endif %}
{% set code = "construct_code" if "construct_code" in coded else construct ~ "::smallint" %}
    {{ code }} as construct,
{% for role, slot in slots.items() %}
{% if slot in clipped %}
    case when r{{ slot }} is not null then least(greatest(r{{ slot }}, {{ end("min", code) }}), {{ end("max", code) }}) end as {{ role }},
{% else %}
    {{ "null::double" if slot is none else "r" ~ slot }} as {{ role }},
{% endif %}
{% endfor %}
from _log_rows
{% endfor %}
