-- Grain: one row per part of one source that has ever had its rows stored.
select distinct source from loads where kind = $kind and status = 'loaded'
