-- Grain: one row.
select count({{ score }}) as n, min({{ score }}) as lowest, max({{ score }}) as highest from {{ source }}
