-- Grain: one row per row whose key's hash falls in one of `parts` equal parts.
select key_hash
from (select hash({{ key | join(", ") }}) as key_hash from {{ relation | name }})
{% if parts > 1 %}
where key_hash % {{ parts }}::ubigint = {{ part }}
{% endif %}
