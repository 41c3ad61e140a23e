-- Grain: one row per judgement of the cases drawn for the search.
-- Without ids a row's content stands in for one. Identical rows are numbered, or they would all fall in one half.
{% if not identified %}
with prints as (
    select rowid as place, hash({{ columns.values() | join(", ") }}) as print, {{ reviewer }} as who
    from _judgements
),

-- A reviewer's code is arbitrary, so reviewers are put in order by what they decided.
reviewers as (select who, sum(print) as work from prints group by who),

draws as (
    select
        place,
        (hash(hash(print, row_number() over (partition by print order by work, prints.who))) >> 11)::bigint as draw
    from prints
    join reviewers on reviewers.who is not distinct from prints.who
)
{% endif %}

select
    draw,
{% for name, value in columns.items() %}
    {{ value }} as {{ name }},
{% endfor %}
    {{ reviewer }} as reviewer
from _judgements
{% if not identified %}
join draws on place = _judgements.rowid
{% endif %}
where draw < $below
