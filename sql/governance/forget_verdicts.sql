-- Grain: that of `verdicts`.
-- Takes out the verdicts on cases that have gone, and those of erased reviewers.
delete from verdicts
where not exists (from decisions_versions as version where version.case_id = verdicts.case_id)
    or mark(author) in (select value from barred where kind in ('reviewer', 'author'))
