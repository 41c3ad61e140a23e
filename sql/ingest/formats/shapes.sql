-- Grain: one row per shape that a cell of JSON text takes. Cells that say "no value" have none.
select
    case
        when not (starts_with(cell, '{') or starts_with(cell, '[')) then 'plain'
        when not json_valid(cell) then 'broken'
        when starts_with(cell, '{') then 'object'
        else 'list'
    end as shape,
    count(*) as n
from (select trim({{ text }}) as cell from {{ relation | name }})
where cell <> '' and not list_contains($blank, lower(left(cell, 20)))
group by shape
