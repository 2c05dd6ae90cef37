//go:build !linux

package duckdb

import "os"

func executable() (string, error) { return os.Executable() }

// confine does nothing where there is no Landlock. DuckDB's own locked list of
// directories still applies.
func confine(workerConfig) error { return nil }
