-- Grain: one row per row of one group and the reference, with what the fitted models say of it.
-- `alike` is false for a case that the reference has too few of. a is the row's weight in the estimate, and r0, r1...
-- are each decision less its fitted chance. The columns of each spline are those of stats/splines.py.
{% macro log_odds(model) %}
({{ model.intercept | double }}
{%- for column, slopes in model.slopes.items() %}{% for slope in slopes %} + {{ slope | double }} * {{ column }}_{{ loop.index0 }}{% endfor %}{% endfor %}
{%- for column, shifts in model.shifts.items() %} + [{{ shifts | map("double") | join(", ") }}][{{ column }} + 1]{% endfor %})
{%- endmacro %}
with scaled as (
    select
        *,
{% for column, spline in splines.items() %}
        (
            case
                when {{ column }} < {{ spline.limits[0] | double }} then {{ spline.limits[0] | double }}
                when {{ column }} > {{ spline.limits[1] | double }} then {{ spline.limits[1] | double }}
                else coalesce({{ column }}, {{ spline.typical | double }})
            end - {{ spline.start | double }}
        ) * {{ (1 / spline.span) | double }} as {{ column }}_0,
{% endfor %}
    from factor_rows
    where {{ attribute }} in ({{ group }}, {{ reference }})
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
        ({{ attribute }} = {{ group }})::tinyint as member,
        weight,
{% for place, model in decisions.items() %}
        y{{ place }},
        y{{ place }} - 1 / (1 + exp(-{{ log_odds(model) }})) as r{{ place }},
{% endfor %}
        {{ log_odds(membership) }} as log_odds
    from bends
)
select
    * exclude (weight, log_odds),
    log_odds <= {{ highest | double }} as alike,
    case when member = 1 or log_odds > {{ highest | double }} then weight else weight * exp(log_odds) end as a
from fitted
