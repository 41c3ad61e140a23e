-- Grain: one row per factor, in the order of `columns`.
{% for column in columns %}
select {{ loop.index0 }} as place, 1 - count({{ column }}) / greatest(count(*), 1) as missing,
    coalesce(min({{ column }}) < max({{ column }}), false) as varies
from judgements
{{ "union all" if not loop.last }}
{% endfor %}
order by place
