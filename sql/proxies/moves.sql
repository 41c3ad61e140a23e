-- Grain: one row per row of `_proxy_rows`: how far it moves each estimate, in whole units.
-- u0, u1... are for each group's weighted rate, and then for each group's linear rate. `_proxy_fit` has a row per place.
{% import "proxies/macros.sql" as proxy %}
{% macro combined(prefix) %}({% for group in range(groups) %}{{ " + " if not loop.first }}{{ prefix }}{{ group }} * p{{ group }}{% endfor %}){% endmacro %}
create or replace temp view _proxy_moves as
select
    case_id,
    reviewer,
{% for group in range(groups) %}
    {{ proxy.mass(group, weighted) }} as mass{{ group }},
    (w * p{{ group }} * (y - weighted{{ group }}) * unit{{ group }})::bigint as u{{ group }},
    (w * (residual * {{ combined("gradient%d_" % group) }} + p{{ group }} * drift{{ group }}))::bigint as u{{ groups + group }},
{% endfor %}
from (
    select *, y - {{ combined("local") }} as residual
    from (
        select *{% for group in range(groups) %}, b{{ group }} * {{ (1 / certain) | double }} as p{{ group }}{% endfor %}

        from _proxy_rows
{% if by_area %}
        left join _proxy_areas using (area)
        join _proxy_fit on _proxy_fit.place = coalesce(_proxy_areas.place, 0)
{% else %}
        cross join _proxy_fit
{% endif %}
    )
)
