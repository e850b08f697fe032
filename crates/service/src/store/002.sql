-- What a search was resolved to when it began, and what it has looked up.
CREATE TABLE search_settings (
    search TEXT PRIMARY KEY REFERENCES searches ON DELETE CASCADE,
    image_position TEXT, -- A hash of where its image lay, if that is a file of the operator's
    settings TEXT,       -- JSON. Null for a search of format 1
    mapped TEXT          -- JSON: what OpenStreetMap had, to compare with after a review
) STRICT;

-- JSON: the analyst's version of an edited feature. Undoing every edit brings it back.
ALTER TABLE features ADD COLUMN found TEXT;

-- Finds that ranking again has taken out of a result. A verdict on one puts it back.
CREATE TABLE withdrawn (
    search TEXT NOT NULL REFERENCES searches ON DELETE CASCADE,
    id TEXT NOT NULL,
    feature TEXT NOT NULL,
    PRIMARY KEY (search, id)
) STRICT;

-- Set on the events of changes to an ended search. Only the latest for each feature is kept.
ALTER TABLE events ADD COLUMN feature TEXT;
CREATE INDEX events_of_feature ON events (search, feature) WHERE feature IS NOT NULL;
CREATE INDEX last_events ON events (search) WHERE name = 'done';

-- In format 1, ranking again changed a search's report but not its last event.
UPDATE events SET data = (SELECT report FROM searches WHERE id = events.search) WHERE name = 'done';
