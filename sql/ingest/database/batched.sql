-- Grain: one row per row of a copied table. It is stored in order of batch, so that reading one batch skips the rest.
{% from "ingest/database/macros.sql" import rank %}
create table batched as
with cuts as (select {{ rank("cut", order) }} as rank, number from unnest($cuts::varchar[]) with ordinality as _(cut, number)),
ranked as (select *, {{ rank(cursor, order) }} as rank from {{ copy }})
select ranked.*, case when ranked.rank is null then 0 else coalesce(cuts.number, 0) + 1 end as batch
from ranked
asof left join cuts on ranked.rank > cuts.rank
order by batch
