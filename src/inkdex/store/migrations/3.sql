-- Ids that users see are never reused. SQLite adds AUTOINCREMENT only to a new table.
CREATE TABLE new_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path BLOB NOT NULL UNIQUE,  -- the file system's own bytes, which need not be UTF-8
    size INTEGER NOT NULL,
    modified INTEGER NOT NULL,  -- nanoseconds
    digest BLOB NOT NULL  -- SHA-256
);
INSERT INTO new_files SELECT * FROM files;
DROP TABLE files;
ALTER TABLE new_files RENAME TO files;
CREATE INDEX files_by_digest ON files (digest);

-- Names that differ only in case or spacing are merged into the first of them.
CREATE TABLE new_names (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    printed TEXT,  -- as the organisation's letterhead spells it
    key TEXT NOT NULL UNIQUE  -- fold(name)
);
INSERT INTO new_names SELECT *, fold(name) FROM names WHERE true ORDER BY id
    ON CONFLICT (key) DO UPDATE SET printed = coalesce(printed, excluded.printed);
UPDATE OR IGNORE examples SET name = (
    SELECT new_names.id FROM names JOIN new_names ON key = fold(names.name)
    WHERE names.id = examples.name
);
DELETE FROM examples WHERE name NOT IN (SELECT id FROM new_names);  -- the same picture twice
DELETE FROM example_vectors WHERE example NOT IN (SELECT id FROM examples);
DROP TABLE names;
ALTER TABLE new_names RENAME TO names;

CREATE TABLE example_documents (  -- whole documents that teach a sender
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    digest BLOB NOT NULL,  -- SHA-256 of the first page's pixels
    cues TEXT NOT NULL,  -- JSON: [[kind, key, text], ...]
    UNIQUE (name, digest)
);
-- Null for a mark that the user picked.
ALTER TABLE examples ADD document INTEGER REFERENCES example_documents ON DELETE CASCADE;
CREATE TABLE links (  -- what a name stands for in another system
    name INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    url TEXT NOT NULL,
    PRIMARY KEY (name, url)
) WITHOUT ROWID;

-- Vectors by mark and model, so that several methods can describe one layer's marks.
CREATE TABLE models (
    id INTEGER PRIMARY KEY,
    layer INTEGER NOT NULL REFERENCES layers,
    method TEXT NOT NULL,
    version TEXT NOT NULL,  -- of the weights that made all its vectors
    described INTEGER NOT NULL DEFAULT 0,  -- the layer's marks up to this id all have vectors
    named INTEGER NOT NULL DEFAULT 0,  -- and up to this id are in mark_names, if they have a name
    naming_stamp TEXT NOT NULL DEFAULT '',  -- stands for the examples that they were named by
    UNIQUE (layer, method)
);
INSERT INTO models (id, layer, method, version) SELECT id, id, method, version FROM layers;
CREATE TABLE vectors (
    model INTEGER NOT NULL REFERENCES models,
    mark INTEGER NOT NULL REFERENCES marks ON DELETE CASCADE,
    vectors BLOB NOT NULL  -- little-endian float16, a row for each view
);
INSERT INTO vectors SELECT layer, id, vectors FROM marks LEFT JOIN upgrades USING (layer)
    WHERE done IS NULL OR id <= done OR id > last;
CREATE UNIQUE INDEX vectors_by_model ON vectors (model, mark);
CREATE INDEX vectors_by_mark ON vectors (mark);
UPDATE models SET described = coalesce(
    (SELECT done FROM upgrades WHERE layer = models.layer),
    (SELECT max(mark) FROM vectors WHERE model = models.id),
    0
);
DROP TABLE upgrades;
ALTER TABLE layers DROP version;
ALTER TABLE marks DROP vectors;
CREATE VIEW described_marks AS  -- SQLite skips a LEFT JOIN whose columns are not used
    SELECT mark AS id, page, model, kind, score, vectors
    FROM vectors LEFT JOIN marks ON marks.id = mark;
DELETE FROM caches;  -- their checksum is now CRC-32

-- A JPEG of the mark as it is on the page, or null if it has no colour.
ALTER TABLE pictures ADD colour BLOB;
ALTER TABLE coverage ADD detector TEXT NOT NULL DEFAULT '';  -- the version that read the file
CREATE TABLE unread_pages (  -- of a file that was interrupted, or of which pages were refused
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    layer INTEGER NOT NULL REFERENCES layers,
    number INTEGER NOT NULL,
    PRIMARY KEY (file, layer, number)
) WITHOUT ROWID;
CREATE TABLE passed_over (path BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE symlinks (  -- to folders, whose files are stored under the target's path
    path BLOB PRIMARY KEY,
    target BLOB NOT NULL
) WITHOUT ROWID;

CREATE TABLE mark_names (
    mark INTEGER NOT NULL REFERENCES marks ON DELETE CASCADE,
    model INTEGER NOT NULL REFERENCES models,
    name INTEGER NOT NULL REFERENCES names ON DELETE CASCADE,
    score REAL NOT NULL,
    PRIMARY KEY (mark, model)
) WITHOUT ROWID;
CREATE INDEX mark_names_by_name ON mark_names (name, model);
CREATE TABLE decisions (  -- by content, so that they outlive a file's path and its marks
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL,
    page INTEGER NOT NULL,  -- its number
    x INTEGER NOT NULL,
    y INTEGER NOT NULL,
    w INTEGER NOT NULL,
    h INTEGER NOT NULL,
    kind TEXT NOT NULL,
    verdict TEXT NOT NULL,
    name INTEGER REFERENCES names ON DELETE CASCADE
);
CREATE INDEX decisions_by_page ON decisions (digest, page);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    state TEXT NOT NULL,
    request TEXT NOT NULL,  -- JSON
    result TEXT NOT NULL,  -- JSON
    created REAL NOT NULL  -- seconds since 1970
);
CREATE TABLE corrections (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    item TEXT NOT NULL,  -- the job's own key for a document
    name INTEGER REFERENCES names ON DELETE CASCADE,  -- null for an unknown sender
    PRIMARY KEY (job, item)
) WITHOUT ROWID;

CREATE TABLE certificates (  -- a file's digital signatures, intact or broken
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    field TEXT NOT NULL  -- JSON
);
CREATE INDEX certificates_by_file ON certificates (file);
-- Stands for the marks and decisions that mark_groups follows from.
ALTER TABLE models ADD grouping_stamp TEXT NOT NULL DEFAULT '';
CREATE TABLE mark_groups (
    mark INTEGER NOT NULL REFERENCES marks ON DELETE CASCADE,
    model INTEGER NOT NULL REFERENCES models,
    number INTEGER NOT NULL,
    PRIMARY KEY (mark, model)
) WITHOUT ROWID;
