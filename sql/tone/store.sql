-- Grain: that of `decisions_versions`.
-- Puts each score beside its text.
update decisions_versions as version
set tone = scored.tone, tone_words = scored.tone_words, tone_known = scored.tone_known, tone_scorer = $scorer
from (from _texts join _scores using (number)) as scored
where version.text = scored.text and version.tone_scorer is distinct from $scorer
