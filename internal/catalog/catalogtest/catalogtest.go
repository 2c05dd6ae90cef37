// Package catalogtest gives tests a real catalog in a temporary directory.
package catalogtest

import (
	"log/slog"
	"path/filepath"
	"testing"

	"tarn/internal/catalog"
	"tarn/internal/metastore/sqlstore"
	"tarn/internal/state"
	"tarn/internal/storage"
)

// Env is a catalog on embedded SQLite and a local warehouse.
type Env struct {
	Catalog   *catalog.Catalog
	State     *state.DB
	StateDir  string
	Storage   *storage.Local
	Warehouse storage.Location
	Log       *slog.Logger
}

// New returns an empty catalog that lives as long as the test.
func New(t testing.TB) *Env {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(err)
	env := &Env{StateDir: filepath.Join(dir, "state"), Log: slog.New(slog.NewTextHandler(t.Output(), nil))}
	env.State, err = state.OpenSQLite(t.Context(), env.StateDir)
	must(err)
	t.Cleanup(func() { must(env.State.Close()) })
	env.Storage, err = storage.NewLocal(env.StateDir)
	must(err)
	env.Warehouse, err = storage.Parse(filepath.Join(dir, "warehouse"))
	must(err)
	env.Catalog, err = catalog.Open(t.Context(), env.Config())
	must(err)
	return env
}

// Config returns the parts of the catalog, for opening it again as after a restart.
func (e *Env) Config() catalog.Config {
	return catalog.Config{
		Metastore: sqlstore.New(e.State), State: e.State, Storage: e.Storage, Warehouse: e.Warehouse, Log: e.Log,
	}
}
