-- Grain: one row per judgement of these days, in an order that does not depend on how the rows were loaded.
select * from disagreements
{% if window %}
where day >= date '{{ window.start }}' and day < date '{{ window.end }}'
{% endif %}
{% if keyed %}
order by day, case_id{{ ", human, human_initial, human_score" if cases_repeat }}
{% endif %}
