-- Grain: one row if any stored judgement has a value in this column, and otherwise none.
select 1 from disagreement_rows where {{ column | name }} is not null limit 1
