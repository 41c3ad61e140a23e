-- Grain: that of `verdicts`.
-- Adds the rows of `_inbox` that are new and whose case is stored. An inbox that is made afresh uses its ids again.
insert into verdicts by name
select *
from _inbox
anti join verdicts using (id, case_id, author, given_at)
semi join decisions_versions using (case_id)
where mark(author) not in (select value from barred where kind = 'reviewer')
