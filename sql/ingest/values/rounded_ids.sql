-- Grain: one row. What marks of rounding the ids of the first rows show.
with suspects as (
    select
        count(*) as n,
        regexp_full_match(id, '\d([.,]\d+)?[eE]\+\d\d') as scientific,
        regexp_full_match(id, '[1-9]\d{15,}') as long,
        -- A workbook holds the double nearest to the 15 digits, and its text can be that double written in full.
        rtrim(
            case
                when try_cast(try_cast(printf('%.14e', try_cast(id as double)) as double) as hugeint)::varchar = id
                then replace(printf('%.14e', try_cast(id as double))[:16], '.', '')
                else id
            end,
            '0'
        ) as significant
    from (select {{ cell }} as id from {{ relation | name }} limit {{ most }})
    where contains(id, '+') or (strlen(id) > 15 and try_cast(id as double) is not null)
    group by id
)

select
    coalesce(sum(n) filter (where scientific and n > 1), 0) as shared_scientific,
    bool_or(scientific) as scientific,
    -- A few long ids can end in zeros by chance, or by design if the rest is short. That matters only if rows share them.
    max(strlen(significant)) filter (where long) <= 15
        and (bool_or(long and n > 1) or count(*) filter (where long and strlen(significant) = 15) >= 10) as padded
from suspects
