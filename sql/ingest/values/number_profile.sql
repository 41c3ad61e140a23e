-- Grain: one row. A cheap look at whether a text column holds only numbers as programs write them.
select
    count(*) filter (where number is null or contains(cell, '_')) as odd,
    count(*) filter (where contains(cell, '.')) as dotted,
    count(*) filter (where abs(number) >= 1 and abs(number) < 1000 and cell like '%.___') as like_thousands
from (
    select {{ cell }} as cell, try_cast({{ cell }} as double) as number
    from {{ relation | name }}
)
where cell is not null
