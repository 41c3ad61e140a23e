-- Grain: one row. The folder that this connection spills to, which lies in the run's scratch folder.
select current_setting('temp_directory')
