CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path BLOB NOT NULL UNIQUE,  -- the file system's own bytes, which need not be UTF-8
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,  -- nanoseconds
    digest BLOB NOT NULL  -- SHA-256
);
CREATE TABLE failures (
    path BLOB PRIMARY KEY,
    cause TEXT NOT NULL
);
CREATE TABLE pages (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    number INTEGER NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    UNIQUE (file, number)
);
CREATE TABLE layers (
    id INTEGER PRIMARY KEY,
    method TEXT NOT NULL UNIQUE,
    version TEXT NOT NULL  -- of the method that made the layer's vectors
);
CREATE TABLE coverage (  -- the files that a layer holds, with or without marks
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    PRIMARY KEY (file, layer)
) WITHOUT ROWID;
CREATE TABLE marks (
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
CREATE INDEX marks_by_page ON marks (page);
CREATE TABLE pictures (
    mark INTEGER PRIMARY KEY REFERENCES marks ON DELETE CASCADE,
    png BLOB NOT NULL
);
CREATE TABLE names (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    printed TEXT  -- as the organisation's letterhead spells it
);
CREATE TABLE examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    kind TEXT NOT NULL,
    digest BLOB NOT NULL,  -- SHA-256 of the picture
    png BLOB NOT NULL,
    UNIQUE (name, digest)
);
CREATE TABLE example_vectors (
    example INTEGER NOT NULL REFERENCES examples ON DELETE CASCADE,
    version TEXT NOT NULL,
    vectors BLOB NOT NULL,
    PRIMARY KEY (example, version)
);
