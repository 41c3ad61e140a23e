-- Grain: one row per live version from a file that is no log, whether or not it has since vanished from that file.
insert into retirements
select load_id, position, 'withdrawn', $load from live_{{ kind }} join loads using (load_id) where source = $source
