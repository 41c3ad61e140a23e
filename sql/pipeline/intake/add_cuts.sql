-- Grain: one row per batch of a table that is new.
insert into cuts select $kind, $series, $name, batch, cut
from unnest($cuts::varchar[]) with ordinality as new(cut, batch)
where batch > (select count(*) from cuts where kind = $kind and series = $series)
