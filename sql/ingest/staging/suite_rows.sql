-- Grain: one row per row to audit, with the columns that a user's suite checks.
select {{ cells | join(", ") }} from {{ relation | name }} order by 1
