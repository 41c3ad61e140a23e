-- Grain: one row per case, human rater and construct, as logged. It takes over `_judgements`, which holds the coded rows of the log.
drop table if exists _log_rows;
{% if keyed %}
alter table _judgements rename to _log_rows;
{% else %}
-- Rows are numbered by their content, so that their order cannot matter.
create temp table _log_rows as
select *, (row_number() over (order by {{ content | join(", ") }}))::varchar as rated_case from _judgements;
{% endif %}

create or replace temp view _logged as
{% for part in parts %}
{{ "union all" if not loop.first }}
select
    * exclude ({{ replaced | join(", ") }}),
    rated_case as case_id,
{% for name, value in part.items() %}
    {{ value }} as {{ name }}{{ "," if not loop.last }}
{% endfor %}
from _log_rows
{% endfor %}
