-- Grain: one row if any live text lacks a score from today's scorer, and otherwise none.
select 1 from live_decisions where text is not null and tone_scorer is distinct from $scorer limit 1
