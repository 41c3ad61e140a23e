-- Grain: one row per kind of entry, with how many an erasure takes from `verdicts` and from `_entered`, the inbox.
-- A case that only the erased $reviewers judged goes with them, and so do other people's verdicts on it.
with given as (
    select 'verdicts' as kind, id, case_id, given_at, author from verdicts
    union all
    select kind, id, case_id, given_at, unnest([author, as_typed]) from _entered
),

emptied as (
    select case_id
    from decisions_versions
    semi join given using (case_id)
    group by case_id
    having bool_and(coalesce(list_contains($reviewers::varchar[], mark(reviewer)), false))
)

select kind, count(distinct (id, given_at, if(kind = 'verdicts', case_id, ''))) -- a reading has a row for each case
from given
where list_contains($cases::varchar[], mark(case_id))
    or list_contains($authors::varchar[], mark(author))
    or case_id in (from emptied)
group by kind
