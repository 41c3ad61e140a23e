-- Grain: one row per batch of a copied table that has rows. JSON tells null from '', and one cell from the next.
select batch, count(*), sum(md5_number_lower(to_json([{{ kept | join(", ") }}])::varchar))::varchar
from batched
group by batch
order by batch
