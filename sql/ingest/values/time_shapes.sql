-- Grain: one row per way in which a text column spells times, commonest first. A shape has 9 for every digit.
-- ISO forms skip the slower `translate`, and are reported as one example of each kind.
select
    case
        when cell like '____-__-__ __:__:__' or cell like '____-__-__T__:__:__' then '9999-99-99'
        when regexp_full_match(cell, {{ iso_local | text }}) then '9999-99-99'
        when regexp_full_match(cell, {{ iso_instant | text }}) then '9999-99-99T99:99Z'
        else translate(left(cell, 80), '012345678', '999999999')
    end as shape,
    count(*) as cells
from (select {{ cell }} as cell from {{ relation | name }})
where cell is not null
group by shape
order by cells desc, shape
limit {{ most }}
