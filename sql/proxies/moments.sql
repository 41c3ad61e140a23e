-- Grain: one row per place of `_proxy_areas`, or one row without areas. The sums that both estimators are solved from.
{% import "proxies/macros.sql" as proxy %}
select
    {{ "coalesce(place, 0)" if by_area else "0" }} as place,
    count(*) as rows,
{% for group in range(groups) %}
    sum(b{{ group }})::double as size{{ group }},
    sum({{ proxy.mass(group, weighted) }} * y)::double as favoured{{ group }},
{% for other in range(group, groups) %}
    sum({{ proxy.mass(group, weighted) }} * b{{ other }})::double as product{{ group }}_{{ other }},
{% endfor %}
{% endfor %}
from _proxy_rows
{% if by_area %}
left join _proxy_areas using (area)
{% endif %}
group by 1
order by 1
