-- Grain: none. Drops the working tables of the count by stratum.
drop view if exists adjusted_stratified;
drop table if exists adjusted_strata;
{% include "warehouse/counts/clean_up.sql" %}
