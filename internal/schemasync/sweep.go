package schemasync

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"tarn/internal/catalog"
)

const (
	// concurrency is how many tables a sweep or a survey looks at together.
	concurrency = 32
	// sweepPatience is how long a sweep waits for one table before it leaves that check behind.
	sweepPatience = time.Second

	pollTick = 500 * time.Millisecond
	// maxPolled keeps a tool that opens every table from multiplying the sweep's requests.
	maxPolled = 128
)

// Run polls and sweeps until ctx ends.
func (s *Syncer) Run(ctx context.Context) {
	if s.Manual {
		return
	}
	var loops sync.WaitGroup
	loops.Go(func() { every(ctx, pollTick, s.poll) })
	loops.Go(func() {
		var settled map[catalog.TableSummary]bool
		// The spare quarter allows for a table's turn coming later in one sweep than in the last.
		every(ctx, s.MaxLag*3/4, func() { settled = s.sweep(ctx, settled) })
	})
	loops.Wait()
}

func every(ctx context.Context, period time.Duration, do func()) {
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	for ctx.Err() == nil {
		do()
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
}

// poll looks at the tables that an engine has just opened, since its commit
// will make no metastore call. It looks less often as time passes, and stops
// once the sweep comes round as often.
func (s *Syncer) poll() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, w := range s.polled {
		if interval := time.Since(w.opened) / 4; interval > s.MaxLag/2 {
			delete(s.polled, name)
		} else if time.Since(w.started) >= max(interval, readerInterval) {
			s.start(name, w)
		}
	}
}

// sweep looks at every table. settled holds the versions of entries that the
// last sweep found no trigger to concern, which saves loading them; it returns the same.
func (s *Syncer) sweep(ctx context.Context, settled map[catalog.TableSummary]bool) map[catalog.TableSummary]bool {
	began := time.Now()
	tables, err := s.Tables(ctx, catalog.Name{})
	if err != nil && ctx.Err() == nil {
		s.misses.Add(1)
		s.Log.Warn("cannot list the tables to sweep, and will try again", "error", err)
	}
	stillSettled := make(map[catalog.TableSummary]bool, len(settled))
	var checks errgroup.Group
	checks.SetLimit(concurrency)
	for _, summary := range tables {
		if ctx.Err() != nil {
			break
		}
		if settled[summary] {
			stillSettled[summary] = true
			continue
		}
		t, err := s.Catalog.Table(ctx, summary.Name)
		if err != nil { // the check meets the failure again, and reports it
			t = &catalog.Table{Name: summary.Name}
		} else if t.ID == summary.ID && t.Version == summary.Version && !isWatched(t) {
			stillSettled[summary] = true
			continue
		}
		checks.Go(func() error {
			s.visit(ctx, t)
			return nil
		})
	}
	_ = checks.Wait() // none fails
	s.forgetIdleSince(began)
	if took := time.Since(began); took > s.MaxLag {
		s.Log.Warn("a sweep took longer than sync.maxLag", "took", took, "tables", len(tables))
	}
	return stillSettled
}

func (s *Syncer) visit(ctx context.Context, t *catalog.Table) {
	s.mu.Lock()
	w := s.watchOf(t.Name)
	w.locate(t)
	stuck := w.done != nil
	s.start(t.Name, w)
	done := w.done
	s.mu.Unlock()
	if done != nil && !stuck {
		finishes(ctx, done, sweepPatience)
	}
}

// forgetIdleSince drops the watches of tables that were dropped, or need none any more.
func (s *Syncer) forgetIdleSince(moment time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, w := range s.watches {
		if w.done == nil && w.started.Before(moment) && s.polled[name] == nil {
			delete(s.watches, name)
		}
	}
	s.forgetFaultsBefore(moment)
}
