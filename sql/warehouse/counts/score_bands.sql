-- Grain: one row per combination of groups, band (one of 20 equal parts of the score's range) and outcome
-- (1 positive, 0 negative, -1 unknown).
-- Fractions are added as whole multiples of 1 / $unit, because a sum of floats depends on the order of rows.
{% from "warehouse/counts/macros.sql" import exact_sum, weight_sums %}
create or replace temp table count_bands as
with scaled as (
    select *, least(greatest(({{ score }} - $low) / $width, 0), 1) as p, (outcome = $positive::tinyint)::tinyint as label
    from {{ source }}
    where {{ score }} is not null
)
select
    {{ groups | leading }}
    -- The nudge keeps a value on an edge, such as 0.3, in the upper band despite binary rounding.
    least(floor(p * 20 + 1e-12), 19)::tinyint as band,
    coalesce(label, -1) as label,
    count(*) as n,
    min({{ score }}) as lowest,
    max({{ score }}) as highest,
{% if agreement %}
    count(human = model) as compared,
    count(nullif(human = model, false)) as agreed,
{% endif %}
{% if calibration and weighted | default(false) %}
    {{ weight_sums() }},
    {{ exact_sum("(weight * p)") }} as probability,
    {{ exact_sum("(weight * (p - label) ** 2)") }} as loss,
    {{ exact_sum("(weight * (p - label) ** 4)") }} as loss_squared,
{% elif calibration %}
    sum((p * $unit)::bigint) as probability,
    coalesce(sum(((p - label) * (p - label) * $unit)::bigint), 0) as loss,
    coalesce(sum(((p - label) * (p - label) * (p - label) * (p - label) * $unit)::bigint), 0) as loss_squared,
{% endif %}
from scaled
group by all
