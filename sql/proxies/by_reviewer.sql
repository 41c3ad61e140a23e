-- Grain: one row per reviewer, in an order that does not depend on who they are.
select
{% for group in range(groups) %}
    sum(mass{{ group }})::double as mass{{ group }},
{% endfor %}
{% for column in range(2 * groups) %}
    sum(u{{ column }})::double as u{{ column }},
{% endfor %}
from _proxy_moves
where reviewer is not null
group by reviewer
order by all
