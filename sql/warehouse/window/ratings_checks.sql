-- Grain: one row per total and kind of rater. The model and the reference count once for each case.
{% for role in ("human", "model", "outcome") %}
{% set unit = "*" if role == "human" else "distinct case_id" %}
{% set compared = role ~ "_whole and " ~ role ~ "_stated is not null" %}
{% set gaps = role ~ "_begun and not " ~ role ~ "_whole and " ~ role ~ "_stated is null" %}
{{ "union all" if not loop.first }}
select
    total,
    '{{ role }}' as role,
    count({{ unit }}) filter ({{ compared }}) as compared,
    count({{ unit }}) filter ({{ compared }} and abs({{ role }}_stated - {{ role }}_summed) > 1e-6) as differ,
    count({{ unit }}) filter ({{ gaps }} and {{ role }}_summed is not null) as filled,
    count({{ unit }}) filter ({{ gaps }} and {{ role }}_summed is null) as left_out
from _totals
group by total
{% endfor %}
order by total, role
