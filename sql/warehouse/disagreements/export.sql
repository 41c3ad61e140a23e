-- Grain: one row per judgement of these days, in an order that does not depend on how the rows were loaded.
copy (
    select * from disagreements
{% if window %}
    where day >= date '{{ window.start }}' and day < date '{{ window.end }}'
{% endif %}
{% if settings.columns.case_id %}
    order by day, case_id{{ ", human, human_initial, human_score" if settings.cases_repeat or settings.reviewer_columns }}
{% endif %}
) to {{ path | text }} (format parquet)
