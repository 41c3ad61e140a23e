-- Grain: adds one row to `expired_cases` for each case that ends, if there is a source of outcomes.
-- Deletes the versions in `_expiring`, and the outcomes of the cases that then have no decision left.
delete from decisions_versions as version using _expiring
where version.load_id = _expiring.load_id and version.position = _expiring.position;

create or replace temp table _ended as
select distinct case_id from _expiring anti join decisions_versions using (case_id);

delete from outcomes_versions where case_id in (from _ended);
delete from set_aside
where case_id in (from _ended) and load_id in (select load_id from loads where kind = 'outcomes');

{% if late_outcomes %}
insert into expired_cases select mark(case_id) from _ended except from expired_cases;
{% endif %}
