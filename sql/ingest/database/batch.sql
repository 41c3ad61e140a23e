-- Grain: one row per row of one batch of a copied table, in an order that does not depend on the server.
select {% for column in columns %}{{ cells.get(column, "null::varchar") }} as {{ column | name }}, {% endfor +%}
from batched
where batched.batch = $number
order by batched.rank, batched.{{ cells.values() | join(", batched.") }}
