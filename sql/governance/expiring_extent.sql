-- Grain: one row. How many versions are about to expire, and the latest expired day among them.
select count(*) as versions, max(day) filter (day < $first_kept) as last_day from _expiring
