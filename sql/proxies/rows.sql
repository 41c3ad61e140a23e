-- Grain: one row per decision of one subject that has every probability of one attribute.
-- b0, b1... add up to `certain`, y is 1 for a favourable decision, and w is the weight as a share of the heaviest.
{% set kept = (columns + ([area] if area else []) + (["weight"] if heaviest else [])) | join(", ") %}
create or replace temp view _proxy_rows as
select
{% for column in columns %}
{% if remainder %}
    if(total <= {{ certain }}, {{ column }}::bigint, {{ column }}::bigint * {{ certain }} // total) as b{{ loop.index0 }},
{% else %}
    {{ column }}::bigint * {{ certain }} // total as b{{ loop.index0 }},
{% endif %}
{% endfor %}
{% if remainder %}
    greatest({{ certain }} - total, 0) as b{{ columns | length }},
{% endif %}
    ({% for class in favourable %}{{ " or " if not loop.first }}decision = {{ class }}{% endfor %})::tinyint as y,
    {{ "weight / " ~ heaviest | double if heaviest else "1::double" }} as w,
    {{ area or "0" }} as area,
    {{ "case_id" if "case_id" in clusters else "null::varchar" }} as case_id,
    {{ "reviewer" if "reviewer" in clusters else "null::integer" }} as reviewer
from (
    select *, {{ decision }} as decision, {{ columns | join("::bigint + ") }}::bigint as total
{% if once_per_case %}
    from (
        select distinct case_id, {{ decision }}, {{ kept }} from judgements where case_id is not null
        union all
        select case_id, {{ decision }}, {{ kept }} from judgements where case_id is null
    )
{% else %}
    from judgements
{% endif %}
)
where decision is not null and total is not null{{ " and weight > 0" if heaviest }}
