-- Grain: one row each for the duplicate and the quarantined rows of a source's loaded parts.
select fate, count(*) from _set_aside where kind = $kind and status = 'loaded' group by 1
