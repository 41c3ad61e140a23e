-- Grain: one row. Whether no two rows of a part have the same decisions and groups.
select count(*) > 2 and count(*) = count(distinct row({{ columns | map("name") | join(", ") }})) from _rows
