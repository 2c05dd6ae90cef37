// Package infer works out the table entry for files that are already in the
// lake, such that Spark and SQL both read them right, or says why it cannot.
package infer

import (
	"context"

	"tarn/internal/catalog"
	"tarn/internal/schema"
	"tarn/internal/storage"
)

// Options are what the caller already knows. The rest is inferred.
type Options struct {
	// Name is the name of the new entry.
	Name catalog.Name
	// Format is catalog.Parquet or catalog.CSV.
	Format catalog.Format
	// Columns replace the inferred ones. Partition keys may be among them, or be left out.
	Columns []schema.Field
	// Source holds options of Spark's data source, such as "sep" or "header".
	Source map[string]string
}

// Result is an external table that is ready to be created.
type Result struct {
	Table      *catalog.Table
	Partitions []catalog.Partition
	// Files is the number of data files that were checked.
	Files int
	// Notes tell a person about each choice that they may want to override.
	Notes []string
}

// Table describes the folder or file at location. Files that it cannot
// describe safely give an error of the kind catalog.ErrInvalid.
func Table(ctx context.Context, fsys storage.FS, location storage.Location, options Options) (*Result, error) {
	return nil, catalog.Errorf(catalog.ErrInvalid, "cannot infer %s", location)
}

func invalid(format string, args ...any) error {
	return catalog.Errorf(catalog.ErrInvalid, format, args...)
}
