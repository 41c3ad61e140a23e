-- Grain: one row per judgement.
create or replace temp view sure as
select *, model_score >= 0.9 as sure from judgements
