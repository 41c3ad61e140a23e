-- Grain: one row per row of these groups, with what the fitted models say of it.
-- r0, r1... are each decision less its fitted chance. a0, a1... are its weights in each of `memberships`, and null for
-- a case that the reference has too few of. Each of those is a model, or one for every group.
-- The columns of each spline are those of stats/splines.py.
{% macro log_odds(model) %}
({{ model.intercept | double }}
{%- for column, slopes in model.slopes.items() %}{% for slope in slopes %} + {{ slope | double }} * {{ column }}_{{ loop.index0 }}{% endfor %}{% endfor %}
{%- for column, shifts in model.shifts.items() %} + [{{ shifts | map("double") | join(", ") }}][{{ column }} + 1]{% endfor %})
{%- endmacro %}
with chosen as (
    select
        *,
{% for column, spline in splines.items() %}
{% if spline.tail %}
        asinh(({{ column }} - {{ spline.tail[0] | double }}) / {{ spline.tail[1] | double }}) as {{ column }}_read,
{% else %}
        {{ column }} as {{ column }}_read,
{% endif %}
{% endfor %}
    from factor_rows
    where {{ attribute }} in ({{ groups | join(", ") }})
),
scaled as (
    select
        *,
{% for column, spline in splines.items() %}
        (
            case
                when {{ column }}_read < {{ spline.limits[0] | double }} then {{ spline.limits[0] | double }}
                when {{ column }}_read > {{ spline.limits[1] | double }} then {{ spline.limits[1] | double }}
                else coalesce({{ column }}_read, {{ spline.typical | double }})
            end - {{ spline.start | double }}
        ) * {{ (1 / spline.span) | double }} as {{ column }}_0,
{% endfor %}
    from chosen
),
distances as (
    select
        *,
{% for column, spline in splines.items() %}{% for knot in spline.knots %}
        abs({{ column }}_0 - {{ knot | double }}) as {{ column }}_from_{{ loop.index0 }},
{% endfor %}{% endfor %}
    from scaled
),
cubes as (
    select
        *,
{% for column, spline in splines.items() %}{% for knot in spline.knots %}
{% set distance = column ~ "_from_" ~ loop.index0 %}
        {{ distance }} * {{ distance }} * {{ distance }} as {{ column }}_cube_{{ loop.index0 }},
{% endfor %}{% endfor %}
    from distances
),
bends as (
    select
        *,
{% for column, spline in splines.items() %}{% for near, last in spline.bends %}
        {{ column }}_cube_{{ loop.index0 }} + {{ near | double }} * {{ column }}_cube_{{ loop.length }}
            + {{ last | double }} * {{ column }}_cube_{{ loop.length + 1 }} as {{ column }}_{{ loop.index }},
{% endfor %}{% endfor %}
    from cubes
),
fitted as (
    select
        {{ cluster ~ " as cluster," if cluster }}
        {{ attribute }} as code,
        ({{ attribute }} <> {{ reference }})::tinyint as member,
        weight,
{% for place, model in decisions.items() %}
        y{{ place }},
        y{{ place }} - 1 / (1 + exp(-{{ log_odds(model) }})) as r{{ place }},
{% endfor %}
{% for models in memberships %}
{% if models | length > 1 %}
        case {{ attribute }}
{% for model in models %}
            when {{ groups[loop.index0] }} then {{ log_odds(model) }}
{% endfor %}
        end
{% else %}
        {{ log_odds(models[0]) }}
{% endif %}
        as log_odds{{ loop.index0 }},
{% endfor %}
    from bends
)
select
    *,
{% for slot in range(memberships | length) %}
    case
        when log_odds{{ slot }} > {{ highest | double }} then null
        when member = 1 then weight
        else weight * exp(log_odds{{ slot }})
    end as a{{ slot }},
{% endfor %}
from fitted
