-- Grain: one row per construct and person, who is not named: on how many cases they, or the model, came closer to
-- the other people who judged the case. A case needs two people, and one decision or rating by the model.
with judged as (
{% if rated %}
    -- In billionths, so that sums are exact.
    select construct, case_id, reviewer, round(human * 1e9)::hugeint as human, round(model * 1e9)::hugeint as model
    from ratings
{% else %}
    select 0 as construct, case_id, reviewer, human, model from judgements
{% endif %}
),
cases as (
    select construct, case_id, min(model) as judge, count(human) - 1 as others, {{ "sum(human)" if rated else "list(human)" }} as panel
    from judged
    group by all
    having min(model) = max(model) and count(human) > 1
),
duels as (
    select
        construct,
        reviewer,
{% if rated %}
        -- Whoever is nearer the others' mean has the smaller root mean squared error against them.
        abs(others * judge - (panel - human)) - abs(others * human - (panel - human)) as lead,
        2 * others as rounding
{% else %}
        -- How many of the others agree with each.
        case when human = judge then 0
        else len(list_filter(panel, lambda own: own = human)) - 1 - len(list_filter(panel, lambda own: own = judge)) end as lead,
        0 as rounding
{% endif %}
    from judged join cases using (construct, case_id)
    where human is not null and reviewer is not null
)
select
    construct,
    count(*) as n,
    count(*) filter (where lead > rounding) as person_closer,
    count(*) filter (where lead < -rounding) as model_closer
from duels
group by construct, reviewer
order by all
