-- Grain: one row per case, groups, stratum and model decision, however many people judged it.
-- A row without an id is a case. Where a case's rows differ in a factor, the least value stands for the case.
create or replace temp table factor_cases as
select {{ groups | leading }}model{% for column in columns %}, min({{ column }}) as {{ column }}{% endfor %}

from judgements
where case_id is not null and model is not null
group by case_id, {{ groups | leading }}model
union all
select {{ groups | leading }}model{% for column in columns %}, {{ column }}{% endfor %}

from judgements
where case_id is null
