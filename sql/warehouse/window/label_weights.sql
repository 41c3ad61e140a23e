-- Grain: one row per judgement, or with `sample` per labelled judgement, whose `weight` is then its `label_weight`.
-- A labelled case weighs the cases with its model decision over the labelled cases with it.
{% from "warehouse/window/label_macros.sql" import has %}
create or replace temp table _label_shares as
{% include "warehouse/window/label_shares.sql" %};

{% set weight = "case when " ~ has(labels) ~ " then _label_shares.cases / _label_shares.labelled end" %}
create or replace temp table {{ target }} as
select judgements.* replace ({{ weight }} as label_weight{{ ", " ~ weight ~ " as weight" if sample }})
from judgements
join _label_shares on judgements.model is not distinct from _label_shares.model
{{ "where " ~ has(labels) if sample }}
