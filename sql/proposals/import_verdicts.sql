-- Grain: that of `verdicts`.
-- Adds the rows of `_inbox` that are new and whose case is stored. An inbox that is made afresh uses its ids again.
-- Earlier releases gave each spelling of a name its own pseudonym, so those are united first.
update verdicts set author = _respelt.author from _respelt where verdicts.author = _respelt.earlier;

insert into verdicts by name
select *
from _inbox
anti join verdicts using (id, case_id, author, given_at)
semi join decisions_versions using (case_id)
