package sqlstore

import (
	"sync"

	"tarn/internal/catalog"
)

// cacheBytes bounds the stored size of the entries that are kept decoded.
const cacheBytes = 16 << 20

// tableCache keeps decoded entries. They may be outdated: the reader checks the
// ID and version against the database every time.
type tableCache struct {
	mu      sync.RWMutex
	entries map[catalog.Name]cachedTable
	bytes   int
}

type cachedTable struct {
	table *catalog.Table
	bytes int
}

func (c *tableCache) get(name catalog.Name) *catalog.Table {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[name].table
}

func (c *tableCache) put(t *catalog.Table, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[catalog.Name]cachedTable{}
	}
	c.bytes += bytes - c.entries[t.Name].bytes
	c.entries[t.Name] = cachedTable{t, bytes}
	// Map order makes eviction random, which costs a hit no bookkeeping.
	for name, victim := range c.entries {
		if c.bytes <= cacheBytes {
			return
		}
		c.bytes -= victim.bytes
		delete(c.entries, name)
	}
}
