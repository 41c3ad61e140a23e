-- Macros.
-- Functions of a stored time, which is an instant in UTC if `utc`, and otherwise a wall-clock time in the audit's zone.
{% if zone == "UTC" %}
create or replace temp macro in_utc(moment, utc) as moment;
create or replace temp macro local_day(moment, utc) as moment::date;
create or replace temp macro local_time(moment, utc) as moment;
{% else %}
create or replace temp macro in_utc(moment, utc) as
    case when utc then moment else timezone('UTC', timezone({{ zone | text }}, moment)) end;
create or replace temp macro local_time(moment, utc) as
    case when utc then timezone({{ zone | text }}, timezone('UTC', moment)) else moment end;
create or replace temp macro local_day(moment, utc) as local_time(moment, utc)::date;
{% endif %}
