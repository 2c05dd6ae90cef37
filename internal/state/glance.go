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
	sh, isShared := db.engine.(*shared)
	if g == nil || !isShared {
		return nil
	}
	g.once.Do(func() {
		if p, ok := sh.server.(*postgres); ok {
			g.takeWithSnapshot(ctx, db, p)
		} else {
			g.take(ctx, db, selectRevisions)
		}
	})
	return g
}

const selectRevisions = `SELECT name, revision FROM tarn_revisions`

func (g *glance) take(ctx context.Context, db *DB, query string) {
	g.revisions, g.epoch = map[string]string{}, unknownEpoch
	g.err = Each(ctx, db, func(row Row) error {
		var name, revision string
		err := row.Scan(&name, &revision)
		g.revisions[name] = revision
		return err
	}, query)
}

var epochSeed = maphash.MakeSeed()

// takeWithSnapshot also learns the epoch, from PostgreSQL's snapshot, which every commit changes. After a crash
// or a failover the server can come to the same snapshot again, but Tarn can learn that only on a new connection.
func (g *glance) takeWithSnapshot(ctx context.Context, db *DB, p *postgres) {
	type moment struct {
		snapshot    string
		connections uint64
	}
	connections := p.connections.Load()
	g.take(ctx, db, selectRevisions+` UNION ALL SELECT '', convert_to(txid_current_snapshot()::text, 'UTF8')`)
	if g.err == nil && p.connections.Load() == connections {
		g.epoch = Epoch(maphash.Comparable(epochSeed, moment{g.revisions[""], connections})) &^ 1
	}
}

// Epoch is a moment in the database's history. What was read after one is still true in the same one.
type Epoch uint64

// unknownEpoch is odd, as is each during a commit: for all that this process knows, one is under way.
const unknownEpoch Epoch = 1

// IsKnown reports whether e can be the same as any.
func (e Epoch) IsKnown() bool { return e%2 == 0 }

// Is reports whether nothing can have been committed between the two.
func (e Epoch) Is(other Epoch) bool { return e.IsKnown() && e == other }

// Epoch returns the present moment. A process that makes every commit knows it at no cost. On a shared database
// it takes a glance, and only PostgreSQL tells. A call that asks again is looking for a change, and is not told.
func (db *DB) Epoch(ctx context.Context) Epoch {
	if g := db.glanceIn(ctx); g != nil && !g.spent.Swap(true) {
		return g.epoch
	}
	return db.engine.epoch()
}
