-- These were kept with any position that they recorded, so an export that names one downloads it again.
DELETE FROM downloads;
