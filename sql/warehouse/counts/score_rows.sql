-- Grain: one row per scored row, of all groups or of those in $keys.
-- `labels` has a base-3 digit for each label: 0 if it is missing, 1 if negative and 2 if positive.
{% from "warehouse/counts/macros.sql" import group_key %}
select
    {{ group_key(strides) }} as key,
    {{ score }} as score,
    (0{% for label in labels %} + {{ 3 ** loop.revindex0 }} * coalesce(({{ label }} = $positive::tinyint)::tinyint + 1, 0){% endfor %})::tinyint as labels
from {{ source }}
where {{ score }} is not null
{% if chosen %}
    and {{ group_key(strides) }} in (select unnest($keys))
{% endif %}
