-- Grain: one row, the number of verdicts that an erasure takes from the warehouse and from `_inbox`.
-- A case that only the erased $reviewers judged goes with them, and so do other people's verdicts on it.
with given as (
    select id, case_id, given_at, author from verdicts
    union all
    select id, case_id, given_at, unnest([author, as_typed]) from _inbox
),

emptied as (
    select case_id
    from decisions_versions
    semi join given using (case_id)
    group by case_id
    having bool_and(coalesce(list_contains($reviewers::varchar[], mark(reviewer)), false))
)

select count(distinct (id, case_id, given_at))
from given
where list_contains($cases::varchar[], mark(case_id))
    or list_contains($authors::varchar[], mark(author))
    or case_id in (from emptied)
