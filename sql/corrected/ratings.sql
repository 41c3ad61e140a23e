-- Grain: one row per construct, groups, day, stratum, model's rating and label. `n` counts cases.
-- A case that several people rated has the mean of their ratings, and the share of them at or above the cut-off.
-- Decimals add up alike in any order. A case whose rows disagree on the model's rating or the outcome has none.
{% macro agreed(column) %}case when min({{ column }}) = max({{ column }}) then min({{ column }}) end{% endmacro %}
with constructs (construct, cutoff, by_outcome) as (
    values
{% for cutoff, by_outcome in constructs %}
        ({{ loop.index0 }}, {{ "null" if cutoff is none else "'" ~ cutoff ~ "'" }}::double, {{ by_outcome }}){{ "," if not loop.last }}
{% endfor %}
),

cases as (
    select
        case_id,
        construct,
        cutoff,
{% for group in groups %}
        min({{ group }}) as {{ group }},
{% endfor %}
        min(day) as day,
        {{ agreed("model") }} + 0 as mean_f,
        case when by_outcome then {{ agreed("outcome") }} else avg(human::decimal(18, 9)) end + 0 as mean_y,
        (mean_f >= cutoff)::double as rate_f,
        case when by_outcome then (mean_y >= cutoff)::double else avg((human >= cutoff)::integer) end as rate_y
    from ratings
    join constructs using (construct)
    group by case_id, construct, cutoff, by_outcome
),

{% if by_model %}
-- Where whole cases were drawn, the log does not say by which construct. So a stratum is a side of every cut-off.
sides as (
    select
        case_id,
        dense_rank() over (order by list(coalesce(rate_f, -1) order by construct) filter (cutoff is not null)) as crossed,
        count(mean_y) as labels
    from cases
    group by case_id
),

drawn as (
    select count(*) filter (labels > 1) >= count(*) filter (labels = 1) as whole from sides
),

placed as (
    select cases.*, case when whole or cutoff is null then crossed else rate_f end as stratum
    from cases
    join sides using (case_id)
    cross join drawn
)
{% else %}
placed as (
    select *, coalesce(rate_f, 0) as stratum from cases
)
{% endif %}

select construct, {{ groups | leading }} day, stratum::bigint as stratum, mean_f, mean_y, rate_f, rate_y, count(*) as n
from placed
group by all
