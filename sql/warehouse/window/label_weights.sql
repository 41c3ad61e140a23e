-- Grain: one row per judgement, or with `sample` per labelled judgement, whose `weight` is then its `label_weight`.
-- A labelled case weighs the cases with its model decision over the labelled cases with it. A row is labelled if it
-- has all of `labels`.
{% set labelled %}({% for label in labels %}{{ label }} is not null{{ " and " if not loop.last }}{% endfor %}){% endset %}
{% macro cases(test) %}
count(*) filter ({{ test }} and case_id is null) + count(distinct case_id) filter ({{ test }})
{%- endmacro %}
create or replace temp table _label_shares as
select model, {{ cases("true") }} as cases, {{ cases(labelled) }} as labelled from judgements group by model;

{% set weight = "case when " ~ labelled ~ " then _label_shares.cases / _label_shares.labelled end" %}
create or replace temp table {{ target }} as
select judgements.* replace ({{ weight }} as label_weight{{ ", " ~ weight ~ " as weight" if sample }})
from judgements
join _label_shares on judgements.model is not distinct from _label_shares.model
{{ "where " ~ labelled if sample }}
