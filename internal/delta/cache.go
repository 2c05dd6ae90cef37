package delta

import (
	"context"
	"errors"

	"tarn/internal/cache"
	"tarn/internal/storage"
)

// What a Cache may hold, in bytes, by the estimates below.
const (
	headCacheBytes     = 128 << 20
	snapshotCacheBytes = 256 << 20
)

// Cache makes each read of a table start from the one before. Every read still
// lists the log, with the caller's own fsys, so no answer is ever out of date.
// It is safe for concurrent use.
type Cache struct {
	heads     *cache.Bounded[storage.Location, *Head]
	snapshots *cache.Bounded[storage.Location, *Snapshot]
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{
		heads:     cache.New[storage.Location, *Head](headCacheBytes),
		snapshots: cache.New[storage.Location, *Snapshot](snapshotCacheBytes),
	}
}

// Head is ReadHead.
func (c *Cache) Head(ctx context.Context, fsys storage.FS, location storage.Location) (*Head, error) {
	previous := c.heads.Get(location)
	head, err := ReadHead(ctx, fsys, location, previous)
	if err == nil && head != previous {
		c.heads.Put(location, head, head.bytes())
	}
	return head, err
}

// Snapshot is ReadSnapshot. Only the Newest version is kept.
func (c *Cache) Snapshot(
	ctx context.Context, fsys storage.FS, location storage.Location, version int64,
) (*Snapshot, error) {
	previous := c.snapshots.Get(location)
	snapshot, err := ReadSnapshot(ctx, fsys, location, version, previous)
	if err == nil && snapshot != previous && version == Newest {
		c.snapshots.Put(location, snapshot, snapshot.bytes())
	} else if errors.Is(err, ErrDamaged) && version == Newest {
		c.heads.Put(location, nil, 0) // so that the next Head reads the damaged part too
	}
	return snapshot, err
}

func (h *Head) bytes() int { return 1000 + 200*len(h.witnesses) + 4*len(h.source.SchemaString) }

func (s *Snapshot) bytes() int {
	total := s.Head.bytes()
	for _, f := range s.Files {
		total += 200 + len(f.Location.Path()) + len(f.Stats) + 300*min(1, len(f.partitionValues))
	}
	return total
}
