CREATE TABLE searches (
    id TEXT PRIMARY KEY,
    title TEXT NOT NULL,
    created TEXT NOT NULL,
    source TEXT NOT NULL,
    bbox TEXT NOT NULL,    -- JSON: [west, south, east, north], or null
    request TEXT NOT NULL, -- JSON: the body that would run it again
    report TEXT NOT NULL,  -- JSON: the `search` member
    runner TEXT            -- The process that runs it, until it ends
) STRICT;

CREATE TABLE events (
    search TEXT NOT NULL REFERENCES searches ON DELETE CASCADE,
    number INTEGER NOT NULL, -- From 1: the event's id in the stream
    milliseconds INTEGER NOT NULL,
    name TEXT NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (search, number)
) STRICT;

CREATE TABLE features (
    search TEXT NOT NULL REFERENCES searches ON DELETE CASCADE,
    id TEXT NOT NULL,
    feature TEXT NOT NULL, -- JSON: a GeoJSON Feature with its outline
    is_edited INTEGER NOT NULL, -- Once a person has touched it, no analyst changes it
    PRIMARY KEY (search, id)
) STRICT;

CREATE TABLE uploads (
    id TEXT PRIMARY KEY, -- Also its folder under uploads/
    upload TEXT NOT NULL -- JSON
) STRICT;
