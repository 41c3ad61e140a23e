-- Grain: one row for each of whether a row has a case and whether it has a reviewer. The variances of independent rows.
{% import "proxies/macros.sql" as proxy %}
select
    case_id is not null as has_case,
    reviewer is not null as has_reviewer,
{{ proxy.products(pairs, "bigint") }}
from _proxy_moves
group by 1, 2
order by 1, 2
