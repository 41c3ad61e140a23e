-- Grain: one row per record below the header, in file order. `mark` says why a record is not data.
-- Rows are numbered later from rowid: numbering them here would make the read single-threaded.
-- `in` and `list_contains` must stay out: DuckDB turns them into a join, which does not keep the rows in order.
-- A large file goes round this query if splitter.py can show that it would mark no record.
{% from "ingest/formats/padding.sql" import cell, padding %}
create or replace temp table {{ store | name }} as
select
{% for at in kept %}
    {{ cell(at) }} as c{{ at }},
{% endfor %}
    (case
{% if keyed %}
        when broken then 'broken'
{% endif %}
{% if probe is not none %}
        when list_position([{{ spellings | map("text") | join(", ") }}], c{{ probe }}) > 0
            or starts_with(c{{ probe }}, ' ') or ends_with(c{{ probe }}, ' ') or starts_with(c{{ probe }}, chr(65279))
        then list_transform(
            [list_transform([c{{ names | join(", c") }}], lambda cell: lower(trim(cell, {{ padding }} || '"')))],
            lambda cells: case
                when cells = [lower({{ names.values() | map("text") | join("), lower(") }})] then 'header'
                when list_sort(cells) = list_sort([lower({{ names.values() | map("text") | join("), lower(") }})])
                    then 'reordered'
                when trim(concat(c{{ range(width) | join(", c") }}), {{ padding }}) = '' then 'blank'
            end
        )[1]
{% endif %}
        when c0 >= '!' then null
        when trim(concat(c{{ range(width) | join(", c") }}), {{ padding }}) = '' then 'blank'
    end)::enum('blank', 'header', 'reordered', 'broken') as mark
from (
{{ source }}
)
