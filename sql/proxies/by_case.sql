-- Grain: one row. The variances where the rows of a case move together.
{% import "proxies/macros.sql" as proxy %}
select
{{ proxy.products(pairs, "hugeint") }}
from (
    select {% for column in range(2 * groups) %}sum(u{{ column }})::bigint as u{{ column }}, {% endfor %}

    from _proxy_moves
    where case_id is not null
    group by case_id
)
