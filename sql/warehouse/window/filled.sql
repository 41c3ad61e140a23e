-- Grain: one row. The rows where people and the model agree, then for each feature the rows of each kind that fill it.
select
    count(*) filter (where human = model),
{% for index, codes in blanks.items() %}
{% set filled = "f" ~ index ~ (" not in (" ~ codes | join(", ") ~ ")" if codes else " is not null") %}
    [count(*) filter (where {{ filled }} and human = model), count(*) filter (where {{ filled }} and human <> model)],
{% endfor %}
from _judgements
