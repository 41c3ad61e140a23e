-- Grain: one row. How many judgements have both the model's verdict and the reference, of the construct with most.
select coalesce(max(n), 0)
from (
    select count(*) as n
    from {{ "ratings" if rated else "judgements" }}
    where model is not null and {{ reference }} is not null
    {{ "group by construct" if rated }}
)
