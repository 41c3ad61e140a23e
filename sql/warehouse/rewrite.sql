-- Grain: none. Copies every table into a new file, which then holds no deleted value.
checkpoint;  -- so that no write-ahead log of the old file is left for the new one
attach {{ path | text }} as fresh;
copy from database {{ database | name }} to fresh;
checkpoint fresh;
detach fresh
