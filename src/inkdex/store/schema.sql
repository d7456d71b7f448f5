CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- the file system's own bytes, which need not be UTF-8
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,  -- nanoseconds
    digest BLOB NOT NULL  -- SHA-256
);
CREATE TABLE IF NOT EXISTS failures (
    path BLOB PRIMARY KEY,
    cause TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    number INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    UNIQUE (file, number)
);
CREATE TABLE IF NOT EXISTS layers (
    id INTEGER PRIMARY KEY,
    method TEXT NOT NULL UNIQUE,
    version TEXT NOT NULL  -- of the method that made the layer's vectors
);
CREATE TABLE IF NOT EXISTS coverage (  -- the files that a layer holds, with or without marks
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    PRIMARY KEY (file, layer)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: users hold these
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    kind TEXT NOT NULL,
    score REAL NOT NULL,
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    w INTEGER NOT NULL,
    h INTEGER NOT NULL,
    vectors BLOB NOT NULL  -- little-endian float16, a row for each view
);
CREATE INDEX IF NOT EXISTS marks_by_page ON marks (page);
CREATE TABLE IF NOT EXISTS pictures (
    mark INTEGER PRIMARY KEY REFERENCES marks ON DELETE CASCADE,
    png BLOB NOT NULL
);
CREATE TABLE IF NOT EXISTS keypoints (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused: the shortlist's cache is named by these
    page INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    points BLOB NOT NULL
);
CREATE INDEX IF NOT EXISTS keypoints_by_page ON keypoints (page);
CREATE TABLE IF NOT EXISTS names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    printed TEXT  -- as the organisation's letterhead spells it
);
CREATE TABLE IF NOT EXISTS examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    kind TEXT NOT NULL,
    digest BLOB NOT NULL,  -- SHA-256 of the picture
    png BLOB NOT NULL,
    UNIQUE (name, digest)
);
CREATE TABLE IF NOT EXISTS example_vectors (
    example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
    version TEXT NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (example, version)
);
CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest);
CREATE INDEX IF NOT EXISTS marks_by_layer ON marks (layer);
CREATE INDEX IF NOT EXISTS keypoints_by_layer ON keypoints (layer);
CREATE TABLE IF NOT EXISTS upgrades (  -- layers whose marks are being described again
    layer INTEGER PRIMARY KEY REFERENCES layers,
    done INTEGER NOT NULL,  -- the marks with ids above this one,
    last INTEGER NOT NULL  -- up to this one, still have another version's vectors
);
CREATE TABLE IF NOT EXISTS caches (  -- vouches for the file NAME-CHECKSUM.faiss
    name TEXT PRIMARY KEY,
    version TEXT NOT NULL,
    checksum TEXT NOT NULL,  -- XXH3
    last INTEGER NOT NULL,  -- the id of the last record in it
    held INTEGER NOT NULL,  -- records in it, of which some may since have been deleted
    trained INTEGER NOT NULL  -- records that there were when its cells were laid out
);
