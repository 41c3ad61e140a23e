-- Grain: one row per profile and cell, with the sum of the weights of one cluster's rows.
-- It is profiles.sql for a weighted sample, where clusters are alike only if their weights are too.
-- Profiles are numbered by their content, and sorted, so that neither an id nor the order of rows reaches a figure.
{% from "warehouse/counts/macros.sql" import exact_sum %}
{% set cell = (groups + values | list) | join(", ") %}
with coded as not materialized (
    select
        {{ cluster }} as cluster,
        {{ groups | leading }}
{% for name, expression in values.items() %}
        coalesce({{ expression }}, -1)::tinyint as {{ name }},
{% endfor %}
        weight as own_weight
    from {{ source }}
),
members as materialized (
    select cluster, {{ cell }}, count(*) as n, {{ exact_sum("own_weight") }} as weight
    from coded
    where cluster is not null
    group by all
),
prints as (
    select cluster, sum((hash(hash({{ cell }}, n, weight)) >> 1)::bigint) as print from members group by cluster
),
examples as (
    select min(cluster) as cluster, count(*) as clusters, row_number() over (order by print) as profile
    from prints
    group by print
)
select profile::integer as profile, clusters::integer as clusters, {{ cell }}, n::integer as n, weight
from members join examples using (cluster)
union all
-- A row without an id is a cluster of its own.
select (-row_number() over (order by {{ cell }}, own_weight))::integer, count(*)::integer, {{ cell }}, 1, own_weight
from coded
where cluster is null
group by {{ cell }}, own_weight
order by all
