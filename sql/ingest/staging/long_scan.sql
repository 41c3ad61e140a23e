-- Grain: one row, with the folder that this connection spills to. It lies in the run's scratch folder.
-- With the usual 1 MB, the threads of a streamed scan wait for each other.
set streaming_buffer_size = '32MB';
select current_setting('temp_directory')
