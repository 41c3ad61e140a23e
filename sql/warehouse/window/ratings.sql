-- Grain: one row per case, human rater and construct, totals included. A stated total comes before its items' sum.
create or replace temp {{ "table" if totals else "view" }} _rated as
from _logged
{% if totals %}
where construct not in ({{ totals | map(attribute="index") | join(", ") }})
union all
select _logged.* replace (
    total::smallint as construct,
    coalesce(human_stated, human_summed) as human,
    coalesce(model_stated, model_summed) as model,
    coalesce(outcome_stated, outcome_summed) as outcome
)
from _totals
join _logged on _logged.case_id = _totals.case_id and construct = anchor and {{ rater }} is not distinct from rater
{% endif %};

create or replace temp view ratings as
select case_id, reviewer, day, construct, human, model, outcome, generated{% for index in range(groups) %}, g{{ index }}{% endfor %}

from _rated
