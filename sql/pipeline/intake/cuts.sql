-- Grain: one row per table and cursor that a source has been read by, with each batch's last cursor value.
select series, list(cut order by batch) from cuts where kind = $kind group by series
