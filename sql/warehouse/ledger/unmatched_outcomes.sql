-- Grain: one row, with the count of outcomes that match no decision.
select count(*) from current_outcomes anti join current_decisions using (case_id{{ ", construct" if by_construct }})
