-- Grain: one row per construct, groups and the three ratings; also per case and reviewer, where those repeat.
-- A case is known only by a hash, which tells which rows belong together. Adding 0 turns -0 into 0.
select
    construct,
    {{ groups | leading }}
    {{ "hash(case_id)" if cases_repeat else "null::ubigint" }} as "case",
    {{ "reviewer" if reviewers else "null::integer" }} as reviewer,
    human + 0 as human,
    model + 0 as model,
    outcome + 0 as outcome,
    {{ "1::bigint" if cases_repeat else "count(*)" }} as n
from ratings
where human is not null
{{ "" if cases_repeat else "group by all" }}
