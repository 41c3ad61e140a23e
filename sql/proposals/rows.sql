-- Grain: one row per judgement of the cases drawn from these days. A case with a verdict is always drawn.
select *
from disagreements
where day >= $start and day < $end
    and (hash(case_id) % 1000000 < $per_million or case_id in (select case_id from verdicts))
order by day, case_id, human, human_initial, human_score, model, model_score
