-- Grain: adds one row to `table`.
insert into {{ table }} ({{ columns | join(", ") }}) values (${{ columns | join(", $") }})
