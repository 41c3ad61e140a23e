-- Grain: one row per day, metric, subject, and either a model version or a group of one attribute. The metric `score`
-- has a row for each band too. Figures for everyone are the sums over versions.
-- `further` gives the column of each other subject whose decisions are followed.
-- A band is a score rounded down to two significant digits, so it is the same whichever window a day is counted in.
{% macro favours(decision) %}list_contains($favourable::tinyint[], {{ decision }}){% endmacro %}
{% set columns = (["day", "model_version", "model", "model_score"] + groups) | join(", ") %}
{% set others = further.values() | leading %}
with units as (
{% if cases_repeat %}
    -- Figures of the model alone count a case `once` a day, however many people judged it.
    select {{ columns }}, min(outcome) as outcome, true as once, false as is_judgement
    from judgements
    where case_id is not null
    group by case_id, {{ columns }}
    union all by name
{% endif %}
    select {{ columns }}, {{ others }}human, outcome, {{ "case_id is null" if cases_repeat else "true" }} as once, true as is_judgement
    from judgements
),

flagged as (
    select
        *,
        model_version as version,
        case when once then floor(log10(greatest(abs(model_score), 1e-6)) + 1e-12)::integer - 1 end as power,
        case when once then floor(model_score / pow(10, power) + 1e-9)::integer end as digits
    from units
    where day is not null
),

cells as materialized (
    select
        day, version, {{ others }}human, model, outcome, once, is_judgement, count(*) as n,
        (digits || 'e' || power)::double as band,
        grouping(digits) = 0 as banded,
        case {% for column in groups %}when grouping({{ column }}) = 0 then {{ loop.index0 }} {% endfor %}when false then 0 end as attribute,
        coalesce({% for column in groups %}{{ column }}, {% endfor %}null::smallint) as code
    from flagged
    group by grouping sets (
{% for column in groups %}
        (day, once, {{ others }}human, model, {{ column }}),
{% endfor %}
        (day, once, is_judgement, {{ others }}human, model, outcome, version),
        (day, once, version, power, digits)
    )
),

-- `event` is null where a row is not in the rate's denominator.
rates as (
    select day, version, attribute, code, n, unnest([
        {metric: 'selection_rate', subject: 'human', event: human = $positive::tinyint},
        {metric: 'selection_rate', subject: 'model', event: case when once then model = $positive::tinyint end},
{% for subject, column in further.items() %}
        {metric: 'selection_rate', subject: {{ subject | text }}, event: {{ column }} = $positive::tinyint},
{% endfor %}
        {metric: 'accuracy', subject: 'human', event: human = outcome},
        {metric: 'accuracy', subject: 'model', event: case when once then model = outcome end},
        {metric: 'agreement', subject: 'pair', event: human = model},
        {
            metric: 'override_to_favourable', subject: 'pair',
            event: case when not {{ favours("model") }} then {{ favours("human") }} end
        },
        {
            metric: 'override_to_unfavourable', subject: 'pair',
            event: case when {{ favours("model") }} then not {{ favours("human") }} end
        }
    ], recursive := true)
    from cells
    where not banded
)

select
    day, metric, subject, attribute, code, version, null::double as band,
    sum(n * event::integer)::bigint as events, sum(n)::bigint as n
from rates
where event is not null and (attribute is null or metric = 'selection_rate')
group by all
union all by name
select day, 'volume' as metric, version, sum(n)::bigint as n
from cells
where is_judgement
group by all
union all by name
select day, 'score' as metric, 'model' as subject, version, band, sum(n)::bigint as n
from cells
where band is not null and once
group by all
