-- Grain: one row per drawn case that is mature and that the model decided, in the order of a hash.
-- Where a case has several rows, each column's least value stands for it, and its outcome counts only if they agree.
-- Without ids a case's content stands in for one. Identical cases are numbered, or they would all fall in one part.
{% set described = ["day", "model", "model_version", "human"] + columns %}
with cases as (
    select
{% for name in described + ["draw"] %}
        {{ "min(" ~ name ~ ")" if cases_repeat else name }} as {{ name }},
{% endfor %}
        {{ "case when min(outcome) = max(outcome) then min(outcome) end" if cases_repeat else "outcome" }} as outcome
    from judgements
    where model is not null and mature is not false
{% if cases_repeat %}
    group by case_id
{% endif %}
)
{% if identified %}

select draw, * exclude (draw) from cases
{% else %}
, printed as (select * exclude (draw), hash({{ described | join(", ") }}) as print from cases)

select hash(hash(print, row_number() over (partition by print order by outcome))) as draw, * exclude (print) from printed
{% endif %}
order by all
limit $most
