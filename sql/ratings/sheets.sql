-- Grain: one row per case and human rater, with a column for each side's rating of each construct.
select
    hash(case_id) as "case",
    reviewer,
    {{ groups | leading }}
{% for side in sides %}
{% for construct in constructs %}
    min(case when construct = {{ construct }} then {{ side }} end) as {{ side }}_{{ construct }},
{% endfor %}
{% endfor %}
from ratings
group by all
