{# Macros: one expression. A judgement's band of tone, as an index into BANDS; null if it has no text. #}
case
    when tone <= -{{ strong }} then 0
    when tone <= -{{ mild }} then 1
    when tone < {{ mild }} then 2
    when tone < {{ strong }} then 3
    when tone is not null then 4
    when tone_words is not null then 5
end
