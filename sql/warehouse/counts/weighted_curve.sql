-- Grain: one row per point of the overall ROC curve that is drawn: the shares of weight at or above a cut.
-- Each hundredth of the curve's length keeps its first and last point, so that a long step is drawn straight.
with points as (
    select 1 - positives_below as positives, 1 - negatives_below as negatives
    from (
{% include "warehouse/counts/weighted_steps.sql" %}

    )
    where positive_share is not null and negative_share is not null
)

select distinct unnest([min({positives: positives, negatives: negatives}), max({positives: positives, negatives: negatives})], recursive := true)
from points
group by floor((positives + negatives) * 50)
order by all
