-- Grain: one row, on the judgements whose outcomes the settings set aside. One that both do counts as unobservable.
select
    count(*) filter (outcome_logged) as logged,
    count(*) filter (outcome_logged and not revealed) as unobservable,
    count(*) filter (outcome_logged and revealed and not mature) as too_young,
    count(*) filter (mature and day > $doubted_after::date) as doubted
from judgements
