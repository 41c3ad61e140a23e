-- Grain: one row per group of a slicing: the weighted area under its ROC curve, and what its interval needs.
-- `positives` and `negatives` are Kish's sizes. The variances are DeLong's, with each row's part times its squared weight.
{% from "warehouse/counts/macros.sql" import exact_sum %}
with placed as materialized (
    select *, negatives_below + negative_share / 2 as beats, 1 - positives_below - positive_share / 2 as beaten
    from (
{% include "warehouse/counts/weighted_steps.sql" %}

    )
),

areas as (select key, {{ exact_sum("(positive_share * beats)") }} as area from placed group by key)

select
    key,
    sum(n)::bigint as n,
    least(area, 1) as area,
    coalesce(1 / nullif({{ exact_sum("positive_squares") }}, 0), 0) as positives,
    coalesce(1 / nullif({{ exact_sum("negative_squares") }}, 0), 0) as negatives,
    {{ exact_sum("(positive_squares * (beats - area) ** 2)") }} as positive_variance,
    {{ exact_sum("(negative_squares * (beaten - area) ** 2)") }} as negative_variance
from placed
join areas using (key)
group by key, area
