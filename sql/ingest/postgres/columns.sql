-- Grain: one row per column of a PostgreSQL table or view. A domain counts as the type that it is over.
select
    quote_ident(nspname) || '.' || quote_ident(relname),
    attname::text,
    format_type(coalesce(nullif(typbasetype, 0), atttypid), null)
from pg_attribute
join pg_class on pg_class.oid = attrelid
join pg_namespace on pg_namespace.oid = relnamespace
join pg_type on pg_type.oid = atttypid
where attrelid = to_regclass({{ table | text }}) and attnum > 0 and not attisdropped
order by attnum
