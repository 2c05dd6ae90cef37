package cache_test

import (
	"testing"

	"tarn/internal/cache"
)

func TestItKeepsTheLatestAndStaysWithinItsLimit(t *testing.T) {
	c := cache.New[int, int](100)
	for key := range 50 {
		c.Put(key, 1, 1)
		if c.Put(key, 10, 10); c.Get(key) != 10 {
			t.Fatalf("%d was not kept", key)
		}
	}
	c.Put(49, 101, 101)
	total := 0
	for key := range 50 {
		total += c.Get(key)
	}
	if total != 90 || c.Get(49) != 0 {
		t.Errorf("it holds %d, and %d where the oversized value went", total, c.Get(49))
	}
}
