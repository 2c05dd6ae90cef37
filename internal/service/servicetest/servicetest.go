// Package servicetest gives the tests of a protocol a real service to translate for.
package servicetest

import (
	"log/slog"
	"testing"

	"tarn/internal/catalog/catalogtest"
	"tarn/internal/query"
	"tarn/internal/schemasync"
	"tarn/internal/service"
)

// New returns the service over env, in which columns are synced only on
// request. sql may be nil if the test runs no query.
func New(t testing.TB, env *catalogtest.Env, sql *query.Manager) *service.Service {
	// A check may outlive the test, and so must not write to its log.
	sync := schemasync.New(schemasync.Config{Catalog: env.Catalog, Manual: true, Log: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { _ = sync.Close() })
	return service.New(service.Config{Catalog: env.Catalog, Storage: env.Storage, SQL: sql, Sync: sync, Log: env.Log})
}
