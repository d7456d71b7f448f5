-- Later indexes of format 1 have this table already.
CREATE TABLE IF NOT EXISTS keypoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: the shortlist's cache is named by these
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    points BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS keypoints_by_page ON keypoints (page);
CREATE INDEX files_by_digest ON files (digest);
CREATE INDEX marks_by_layer ON marks (layer);
CREATE INDEX keypoints_by_layer ON keypoints (layer);
CREATE TABLE upgrades (  -- layers whose marks are being described again
    layer INTEGER PRIMARY KEY REFERENCES layers,
    done INTEGER NOT NULL,  -- the marks with ids above this one,
    last INTEGER NOT NULL  -- up to this one, still have another version's vectors
);
CREATE TABLE caches (  -- vouches for the file NAME-CHECKSUM.faiss
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    checksum TEXT NOT NULL,
    last INTEGER NOT NULL,  -- the id of the last record in it
    held INTEGER NOT NULL,  -- records in it, of which some may since have been deleted
    trained INTEGER NOT NULL  -- records that there were when its cells were laid out
);
