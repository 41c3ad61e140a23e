-- Grain: one row. Judgements in whose case id the pattern finds no person.
select count(*) as unmatched
from judgements
where coalesce(regexp_extract({{ case }}, $pattern, 1), '') = ''
