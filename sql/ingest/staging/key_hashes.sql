-- Grain: one row per row, with its key's hash.
select hash({{ key | join(", ") }}) as key_hash from {{ relation | name }}
