-- Grain: one row per profile and cell, though a case's cell may come in several rows. A profile is the cell counts of a
-- cluster (a case or a reviewer), and `clusters` is how many clusters have exactly those counts.
-- Profiles are told apart and numbered by a sum of hashes of their content, so no id reaches the result.
{% set cell = (groups + values | list) | join(", ") %}
{% set few = cluster == "reviewer" %}
-- Reviewers have many rows each, so it pays to count their cells first. Cases have few, so it does not.
with members as {{ "materialized" if few else "not materialized" }} (
    select
        {{ cluster if few else "case when case_id is not null then hash(case_id) end" }} as cluster,
        {{ groups | leading }}
{% for name, expression in values.items() %}
        coalesce({{ expression }}, -1)::tinyint as {{ name }},
{% endfor %}
        {{ "count(*)" if few else "1" }} as n
    from {{ source }}
    {{ "group by all" if few }}
),
prints as (
    -- The outer hash mixes the columns' hashes, so that different sets of cells do not add up alike.
    select cluster, sum((hash(hash({{ cell }}, n)) >> 1)::bigint) as print
    from members
    where cluster is not null
    group by cluster
),
examples as (
    select min(cluster) as cluster, count(*) as clusters, row_number() over (order by print) as profile
    from prints
    group by print
)
select profile::integer as profile, clusters::integer as clusters, {{ cell }}, n::integer as n
from members join examples using (cluster)
union all
-- A row without an id is a cluster of its own.
select (-row_number() over (order by {{ cell }}))::integer, sum(n)::integer, {{ cell }}, 1
from members
where cluster is null
group by {{ cell }}
