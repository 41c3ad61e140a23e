-- Grain: one row per combination of the stratum columns that the window has.
create or replace temp table factor_strata as
select *, (row_number() over (order by {{ strata | join(", ") }}) - 1)::integer as stratum
from (select distinct {{ strata | join(", ") }} from judgements)
