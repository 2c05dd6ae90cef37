package state

import (
	"context"
	"slices"
	"sync"
)

// Lock takes exclusive locks on the names, for work that spans transactions,
// such as moving a table's files. They bind everyone who uses this database,
// and end with their holder's process. They are not re-entrant.
//
// The embedded database belongs to one process, so its locks need no table.
func (db *DB) Lock(ctx context.Context, names ...string) (unlock func(), err error) {
	// One order for everybody rules out deadlock.
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	for i, name := range names {
		if err := db.locks.acquire(ctx, name); err != nil {
			db.locks.release(names[:i])
			return nil, err
		}
	}
	return func() { db.locks.release(names) }, nil
}

type namedLocks struct {
	mu   sync.Mutex
	held map[string]chan struct{} // closed on release
}

func (l *namedLocks) acquire(ctx context.Context, name string) error {
	for {
		released := l.try(name)
		if released == nil {
			return nil
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// try takes the lock and returns nil, or returns what to wait for.
func (l *namedLocks) try(name string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, taken := l.held[name]; taken {
		return released
	}
	if l.held == nil {
		l.held = map[string]chan struct{}{}
	}
	l.held[name] = make(chan struct{})
	return nil
}

func (l *namedLocks) release(names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, name := range names {
		close(l.held[name])
		delete(l.held, name)
	}
}
