-- Grain: one row per row of the files whose columns are read in the same way.
{% from "ingest/staging/joint/positions.sql" import member %}
create or replace temp view _alike as from _joint where {{ member("_position") }} in (select unnest({{ members }}))
