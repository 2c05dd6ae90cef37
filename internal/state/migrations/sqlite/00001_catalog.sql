-- +goose Up

-- Each "body" is an entry as JSON. The other columns are what queries search by.
CREATE TABLE tarn_databases (
    name TEXT PRIMARY KEY,
    body TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE tarn_functions (
    database_name TEXT NOT NULL REFERENCES tarn_databases,
    name          TEXT NOT NULL,
    body          TEXT NOT NULL,
    PRIMARY KEY (database_name, name)
);

CREATE TABLE tarn_tables (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    version       INTEGER NOT NULL,
    database_name TEXT NOT NULL REFERENCES tarn_databases,
    name          TEXT NOT NULL,
    table_type    TEXT NOT NULL,
    resolved      TEXT NOT NULL,
    body          TEXT NOT NULL,
    UNIQUE (database_name, name)
);
CREATE INDEX tarn_tables_resolved ON tarn_tables (resolved);

-- The partitions of a table mostly differ only in location, so they share the
-- rest of their storage descriptor, which is keyed by its hash.
CREATE TABLE tarn_descriptors (
    table_id INTEGER NOT NULL REFERENCES tarn_tables ON DELETE CASCADE,
    hash     BLOB NOT NULL,
    body     TEXT NOT NULL,
    PRIMARY KEY (table_id, hash)
);

CREATE TABLE tarn_partitions (
    table_id         INTEGER NOT NULL REFERENCES tarn_tables ON DELETE CASCADE,
    name             TEXT NOT NULL,
    descriptor       BLOB NOT NULL,
    location         TEXT NOT NULL,
    resolved         TEXT NOT NULL,
    create_time      INTEGER NOT NULL,
    last_access_time INTEGER NOT NULL,
    parameters       TEXT NOT NULL,
    PRIMARY KEY (table_id, name)
) WITHOUT ROWID;
CREATE INDEX tarn_partitions_resolved ON tarn_partitions (resolved);

-- One row for each key of each partition: see filter.IndexTerms.
CREATE TABLE tarn_partition_index (
    table_id INTEGER NOT NULL REFERENCES tarn_tables ON DELETE CASCADE,
    term     BLOB NOT NULL,
    name     TEXT NOT NULL,
    PRIMARY KEY (table_id, term, name)
) WITHOUT ROWID;

-- partition_name is empty for the statistics of the whole table.
CREATE TABLE tarn_column_stats (
    table_id       INTEGER NOT NULL REFERENCES tarn_tables ON DELETE CASCADE,
    partition_name TEXT NOT NULL,
    column_name    TEXT NOT NULL,
    body           TEXT NOT NULL,
    PRIMARY KEY (table_id, partition_name, column_name)
);

-- File moves and deletes that are under way: see catalog's journal.
CREATE TABLE tarn_journal (
    id         TEXT PRIMARY KEY,
    table_name TEXT NOT NULL,
    body       TEXT NOT NULL
);
CREATE INDEX tarn_journal_table ON tarn_journal (table_name);
