-- Grain: one row per case and construct that the model judged, with each variable as v0, v1...
-- `judge` and `truth` are ratings, or 1 for the classes in `passes`. Several people's labels are averaged.
-- Cases of one `level` have the same label, and labels were drawn within each `pool`.
{% macro one(value) %}{{ "case when min(" ~ value ~ ") = max(" ~ value ~ ") then min(" ~ value ~ ") end" if repeats else value }}{% endmacro %}
{% macro scored(role) %}({{ role if rated else role ~ " in (" ~ passes | join(", ") ~ ")" }})::double{% endmacro %}
create or replace temp table _judged as
with cases as (
    select
        case_id,
        {{ "construct" if rated else "0" }} as construct,
        {{ one("model") }} as verdict,
        {{ one(reference) }} as label,
        {{ "round(avg(" ~ scored(reference) ~ "), 9)" if repeats else scored(reference) }} as truth,
{% for column in columns %}
        {{ one(column) }} as v{{ loop.index0 }},
{% endfor %}
    from {{ "_rated" if rated else "judgements" }}
    {{ "where " ~ reference ~ " is not null" if labelled_only }}
    {{ "group by case_id" ~ (", construct" if rated else "") if repeats }}
)
select
    * exclude (case_id, verdict, label),
    {{ scored("verdict") }} + 0 as judge,
    -- People who disagree make levels of their own, apart from the classes.
    {{ "truth" if rated else "coalesce(label, -1 - truth)" }}::double + 0 as level,
{% if lead %}
    coalesce((max(verdict) filter (construct = {{ lead[0] }}) over (partition by case_id) >= {{ lead[1] | double }})::integer, 2) as pool
{% else %}
    {{ "verdict" if by_model else "0" }}::integer as pool
{% endif %}
from cases
where verdict is not null
