-- Grain: one row, the number of versions changed.
-- Blanks the behaviour in every version that lacks consent, or whose key's current version does.
-- A key's only version is its current one, so just the few keys with several, or with a withdrawn one, are compared.
{% set keys = key | join(", ") %}
create or replace temp table _refused as
with doubtful as (
    select {{ keys }} from decisions_versions
    semi join (from retirements where fate = 'withdrawn') using (load_id, position)
    union
    select {{ keys }} from decisions_versions where hash({{ keys }}) in (select key_hash from _repeated_decisions)
)

from doubtful
except
select {{ keys }} from current_decisions where consent and hash({{ keys }}) in (select hash({{ keys }}) from doubtful);

update decisions_versions as version
set {% for name in behaviour %}{{ name }} = null{{ ", " if not loop.last }}{% endfor %}

where ({% for name in behaviour %}{{ name }} is not null{{ " or " if not loop.last }}{% endfor %})
    and (consent is not true or hash({{ keys }}) in (select hash({{ keys }}) from _refused))
