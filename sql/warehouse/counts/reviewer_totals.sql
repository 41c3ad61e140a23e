-- Grain: one row.
-- judgements² / squares is the number of equally busy reviewers that the log is worth.
select
    count(*) as reviewers,
    coalesce(sum(n), 0)::double as judgements,
    coalesce(sum(n::hugeint * n), 0)::double as squares
from (
    select count(*) as n
    from judgements
    where reviewer is not null and coalesce({{ stages | leading }} human, human_initial, human_score, human_initial_score) is not null
    group by reviewer
)
