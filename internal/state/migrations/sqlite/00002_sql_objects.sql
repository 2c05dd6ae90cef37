-- +goose Up

-- SQL's own databases, schemas, views and external tables. The names below an
-- object's own level are empty. Nothing refers to tarn_databases, because these
-- outlive a Spark drop of their database.
CREATE TABLE tarn_sql_objects (
    database_name TEXT NOT NULL,
    schema_name   TEXT NOT NULL,
    object_name   TEXT NOT NULL,
    body          TEXT NOT NULL,
    PRIMARY KEY (database_name, schema_name, object_name)
);
