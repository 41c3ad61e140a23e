-- Grain: one row per row of `source` that has these decisions, which are all present or all absent.
-- y0, y1... say whether each is favourable. A missing category has the last level; <number>_missing marks a number's.
create or replace temp view factor_rows as
select
    {{ (groups + clusters) | leading }}
{% for column in decisions %}
    ({{ column }} in ({{ favourable | join(", ") }}))::tinyint as y{{ loop.index0 }},
{% endfor %}
{% for column, levels in categories.items() %}
    coalesce({{ column }}, {{ levels - 1 }}) as {{ column }},
{% endfor %}
{% for column in numbers %}
    {{ column }},
    ({{ column }} is null)::tinyint as {{ column }}_missing,
{% endfor %}
    {{ "weight / " ~ heaviest | double if weighted else "1.0::double" }} as weight  -- at most 1, to fit in fixed point
from {{ source }}
{% if strata | length > 1 %}
join factor_strata using ({{ strata | join(", ") }})
{% endif %}
where {{ decisions[0] }} is not null
