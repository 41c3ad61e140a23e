-- Grain: that of the source.
create or replace temp table {{ store | name }} as
{{ source }}
