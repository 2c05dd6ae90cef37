package state

import (
	"context"
	"hash/maphash"
	"sync"
	"sync/atomic"
)

// A glance is one look at a shared database, which spares a call a round trip for each thing that it finds in memory.
type glance struct {
	once      sync.Once
	err       error
	revisions map[string]string // by the name of their Mirror
	epoch     Epoch
	spent     atomic.Bool // the epoch has been given out
}

type glanceKey struct{}

// WithGlance returns the context for one call that changes nothing. In it, every Mirror
// and the first Epoch are as of one moment: that at which the first of them is asked for.
func WithGlance(ctx context.Context) context.Context {
	return context.WithValue(ctx, glanceKey{}, &glance{})
}

// withoutGlance is for work under a lock, which must see all that came before the lock.
func withoutGlance(ctx context.Context) context.Context {
	return context.WithValue(ctx, glanceKey{}, nil)
}

// glanceIn returns ctx's glance, having taken it, or nil if it has none or needs none.
func (db *DB) glanceIn(ctx context.Context) *glance {
	g, _ := ctx.Value(glanceKey{}).(*glance)
	if g == nil || db.dialect == SQLite {
		return nil
	}
	g.once.Do(func() { g.err = g.take(ctx, db) })
	return g
}

const (
	selectRevisions = `SELECT name, revision FROM tarn_revisions`
	// Every commit changes PostgreSQL's snapshot. A server that has lost commits can
	// come to the same one again, but has started at another time. No Mirror has this row's name.
	andSnapshot = ` UNION ALL SELECT '', convert_to(txid_current_snapshot() || ' ' || pg_postmaster_start_time(), 'UTF8')`
)

var snapshotSeed = maphash.MakeSeed()

func (g *glance) take(ctx context.Context, db *DB) error {
	query := selectRevisions
	if db.dialect == Postgres {
		query = selectRevisions + andSnapshot
	}
	g.revisions, g.epoch = map[string]string{}, unknownEpoch
	return Each(ctx, db, func(row Row) error {
		var name, value string
		if err := row.Scan(&name, &value); err != nil {
			return err
		}
		if g.revisions[name] = value; name == "" {
			g.epoch = Epoch(maphash.String(snapshotSeed, value)) &^ 1
		}
		return nil
	}, query)
}

// Epoch is a moment in the database's history. What was read after one is still true in the same one.
type Epoch uint64

// unknownEpoch is odd, as is each during a commit: for all that this process knows, one is under way.
const unknownEpoch Epoch = 1

// Is reports whether nothing can have been committed between the two.
func (e Epoch) Is(other Epoch) bool { return e%2 == 0 && e == other }

// Epoch returns the present moment. A process that makes every commit knows it at no cost. On a shared database
// it takes a glance, and only PostgreSQL tells. A call that asks again is looking for a change, and is not told.
func (db *DB) Epoch(ctx context.Context) Epoch {
	if g := db.glanceIn(ctx); g != nil && g.err == nil && !g.spent.Swap(true) {
		return g.epoch
	}
	return db.engine.epoch()
}
