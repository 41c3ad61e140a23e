-- Grain: one row. The window's cases with rows by several reviewers, and the judgements in them that do not count.
-- A version with no decision is no judgement: the case has only changed hands.
{% set keys = key | join(", ") %}
with reviewed as (
    select {{ keys }}, reviewer from current_decisions where false
{% if repeats %}
    union
    select {{ keys }}, reviewer
    from live_decisions
    semi join _ranked_decisions using ({{ keys }})
    where coalesce({% for name in judging %}{{ name | name }}::varchar{{ ", " if not loop.last }}{% endfor %}) is not null
{% endif %}
{% if aside %}
    union
    select {{ keys }}, reviewer from _set_aside where kind = 'decisions' and status = 'loaded' and (fate = 'duplicate' or reason = $conflict)
{% endif %}
),

standing as (select {{ keys }}, reviewer from current_decisions semi join reviewed using ({{ keys }})),

shared as (
    select {{ keys }}, count(distinct reviewer) - count(distinct reviewer) filter (stands) as lost
    from (select *, false as stands from reviewed union all select *, true from standing)
    group by all
    having count(distinct reviewer) > 1
)

select count(distinct case_id) as cases, coalesce(sum(lost), 0)::bigint as lost from shared
