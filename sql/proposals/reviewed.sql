-- Grain: one row per case with a verdict, the latest reviewed first: the judgement to show, and why it was queued.
-- A case that was queued as a disagreement shows one.
with reviewed as (
    select case_id, arg_min(why, (given_at, id)) as why, max((given_at, id)) as latest
    from verdicts
    where not starts_with(why, 'label_')
    group by case_id
)

select disagreements.*, why
from disagreements
join reviewed using (case_id)
where human is not null and model is not null
qualify row_number() over (
    partition by case_id
    order by why = 'informative' and human = model, day, human, human_initial, human_score, model, model_score
) = 1
order by latest desc
