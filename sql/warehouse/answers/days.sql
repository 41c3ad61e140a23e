-- Grain: one row per day on which a version of an answered case falls, with how far those answers go.
select local_day(decided_at, decided_at_utc) as day, max(id), max(given_at)
from decisions_versions
join (select case_id, id, given_at from verdicts where list_contains($whys, why)) using (case_id)
group by day
