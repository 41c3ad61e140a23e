-- Grain: none.
drop {{ "table" if cases_repeat else "view" }} if exists challenged_cases;
