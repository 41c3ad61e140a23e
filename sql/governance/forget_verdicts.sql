-- Grain: that of `verdicts`.
-- Takes out the verdicts on cases that have gone, and those of erased reviewers.
-- Labels go with their author, so those days are noted as touched by an erasure.
insert into erased_days
select distinct local_day(decided_at, decided_at_utc)
from decisions_versions
semi join (
    from verdicts
    where starts_with(why, 'label_') and mark(author) in (select value from barred where kind in ('reviewer', 'author'))
) using (case_id);

delete from verdicts
where not exists (from decisions_versions as version where version.case_id = verdicts.case_id)
    or mark(author) in (select value from barred where kind in ('reviewer', 'author'))
