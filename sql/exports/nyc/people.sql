-- Grain: one row per sex, race and kind of person: whether their categories contradict, whether their values differ,
-- and what they were given (the classes of a decision, or 1 for a score above the median).
-- People with no value were not assessed: `given` is null for them, and they take no part in the median.
with judgements_of_people as (
    select
{% if by_pattern %}
        regexp_extract({{ case }}, $pattern, 1) as person,
{% else %}
        case_id as person,
{% endif %}
{% for key in ("sex", "race") %}
        {{ "list_extract($" ~ key ~ "::tinyint[], g" ~ attributes[key] ~ " + 1)" if key in attributes else "null::tinyint" }} as {{ key }},
{% endfor %}
        {{ column }} as value
    from judgements
),

people as (
{% if repeats %}
    select
        case when min(sex) = max(sex) then min(sex) end as sex,
        case when min(race) = max(race) then min(race) end as race,
        coalesce(min(sex) <> max(sex) or min(race) <> max(race), false) as contradictory,
        coalesce(min(value) <> max(value), false) as differing,
        count(value) as judgements,
        {{ "max(value)" if scored else "bit_or(1::bigint << value)" }} as value
    from judgements_of_people
    group by person
{% else %}
    select
        sex,
        race,
        false as contradictory,
        false as differing,
        (value is not null)::bigint as judgements,
        {{ "value" if scored else "1::bigint << value" }} as value
    from judgements_of_people
{% endif %}
)

select
    sex,
    race,
    contradictory,
    differing,
    {{ "(value > median)::bigint" if scored else "value" }} as given,  -- one bit for each class
    median,
    count(*) as people,
    sum(judgements)::bigint as judgements
from people, (select {{ "median(value) as median from people" if scored else "null::double as median" }})
group by all
