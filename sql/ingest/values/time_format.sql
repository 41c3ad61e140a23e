-- Grain: one row. It fails if $format has a code that strptime does not know.
select try_strptime('', $format)
