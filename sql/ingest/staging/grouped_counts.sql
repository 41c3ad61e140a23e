-- Grain: one row. Whether the commas in a column of counts can only group thousands, as in 1,234.
-- Where every cell ends in ,000 they could as well be decimal marks.
select
    coalesce(bool_and(regexp_full_match(cell, '[1-9]\d{0,2}(,\d{3})+')) filter (where contains(cell, ',')), false)
    and bool_or(regexp_full_match(cell, '[\d,]+') and not ends_with(cell, ',000'))
from (select trim({{ cell }}) as cell from {{ relation | name }})
