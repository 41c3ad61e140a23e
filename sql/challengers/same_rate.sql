-- Grain: at most one row: the cut of a challenger's score that comes closest to the model's share of positive decisions.
-- Weights are added as integers, so that the order of rows cannot choose between two cuts.
with scores as (
    select score, sum(size) as size, sum(if(model = $positive, size, 0)) as positive
    from (
        select score, model, {{ "(weight * " ~ (2 ** 60) | double ~ ")::hugeint" if weighted else "1" }} as size
        from challenged_cases
        where model is not null and challenger is not null and score is not null
    )
    group by score
)

select score
from scores
order by abs(sum(size) over (order by score desc) - sum(positive) over ()), score
limit 1
