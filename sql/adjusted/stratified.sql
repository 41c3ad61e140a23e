-- Grain: one row per row of the source, with its stratum as the group of one more attribute.
create or replace temp view adjusted_stratified as
select * exclude (adjusted_strata.stratum), adjusted_strata.stratum::smallint as g{{ place }}
from {{ source }}
join adjusted_strata using ({{ columns | join(", ") }})
