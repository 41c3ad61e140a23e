-- Grain: one row per source that the settings have.
select warnings from listings where list_contains($kinds, kind) order by kind
