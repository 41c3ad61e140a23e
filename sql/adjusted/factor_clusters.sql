-- Grain: one row. Over the clusters of one comparison, sums of powers of how far each moves each figure.
-- `moves` holds, for each figure, what multiplies a cluster's deviations in the group's y and r and the reference's r.
-- A large cluster hides part of its own deviation, which dividing by √(1 − its share) puts back.
{% macro mean(value) %}sum(({{ value }} * {{ unit | double }})::bigint)::double / {{ unit | double }} / copies{% endmacro %}
{% macro total(value, scale) %}
coalesce(sum(least({{ value }} * {{ scale | double }}, {{ (2 ** 62) | double }})::bigint::hugeint * copies)::double / {{ scale | double }}, 0)
{%- endmacro %}
with scores as not materialized (
{% include "adjusted/factor_scores.sql" %}

),
clusters as (
    select
        if(cluster is null, count(*), 1) as copies,
        {{ mean("member * a") }} / {{ totals[0] | double }} as group_share,
        {{ mean("(1 - member) * a") }} / {{ totals[1] | double }} as reference_share,
{% for place, centre in centres.items() %}
        {{ mean("member * a * (y" ~ place ~ " - " ~ centre[0] | double ~ ")") }} as rate{{ place }},
        {{ mean("member * a * (r" ~ place ~ " - " ~ centre[1] | double ~ ")") }} as own{{ place }},
        {{ mean("(1 - member) * a * (r" ~ place ~ " - " ~ centre[2] | double ~ ")") }} as other{{ place }},
{% endfor %}
    from (select *, a0 as a from scores where a0 is not null)
    -- A row without an id is a cluster of its own.
    group by cluster, case when cluster is null then hash(member, a{% for place in centres %}, y{{ place }}, r{{ place }}{% endfor %}) end
),
restored as (
    select
        *,
{% for side in ("group", "reference") %}
        case when {{ side }}_share < 1 - 1e-9 then 1 / sqrt(1 - {{ side }}_share) else 0 end as {{ side }}_gain,
{% endfor %}
    from clusters
),
moved as (
    select
        copies,
        group_share,
        reference_share,
{% for place, figures in moves.items() %}{% for by in figures %}
        group_gain * ({{ by[0] | double }} * rate{{ place }} + {{ by[1] | double }} * own{{ place }})
            + reference_gain * {{ by[2] | double }} * other{{ place }} as move{{ place }}_{{ loop.index0 }},
{% endfor %}{% endfor %}
    from restored
)
select
{% for place, figures in moves.items() %}
{% for name, power, scale in (("squares", 2, 2 ** 36), ("fourths", 4, 2 ** 24)) %}
    [
{% for by in figures %}
        {{ total((["move" ~ place ~ "_" ~ loop.index0] * power) | join(" * "), scale) }},
{% endfor %}
    ] as {{ name }}{{ place }},
{% endfor %}
{% endfor %}
    [
        {{ total("group_share * group_share", 2 ** 61) }},
        {{ total("reference_share * reference_share", 2 ** 61) }}
    ] as concentration
from moved
