-- Grain: one row per case and author: their latest verdict, unless it is that they cannot tell.
select case_id, verdict, why
from verdicts
where not starts_with(why, 'label_')  -- an answer that is the reference cannot also vouch for it
qualify row_number() over (partition by case_id, author order by given_at desc, id desc) = 1 and verdict is not null
order by all
