-- Grain: one row if the columns that share a name differ anywhere, else none.
-- Where each record has its own keys, a record that lacks one spelling does not contradict it.
select 1
from (
{{ source }}
)
where false
{% for copy in copies[1:] %}
{% if keyed %}
    or {{ copy }} <> coalesce({{ copies | join(", ") }})
{% else %}
    or ({{ copy }})::varchar is distinct from ({{ copies[0] }})::varchar
{% endif %}
{% endfor %}
limit 1
