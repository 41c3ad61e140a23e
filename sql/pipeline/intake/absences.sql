-- Grain: one row per set of mapped columns that a loaded part has lacked, among those whose label starts with $prefix.
select distinct absent from loads where kind = $kind and status = 'loaded' and mapping = $mapping and starts_with(source, $prefix)
