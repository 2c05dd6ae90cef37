package server

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"tarn/internal/schemasync"
)

// newMetricsHandler serves the process's metrics and sync's. Their names are public.
func newMetricsHandler(sync *schemasync.Syncer) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, value func() int64) {
		registry.MustRegister(prometheus.NewCounterFunc(
			prometheus.CounterOpts{Name: name, Help: help}, func() float64 { return float64(value()) }))
	}
	counter("tarn_sync_checks_total", "Comparisons of an entry with its table's true columns.",
		func() int64 { return sync.Counts().Checks })
	counter("tarn_sync_repairs_total", "Column lists that were rewritten.",
		func() int64 { return sync.Counts().Repairs })
	counter("tarn_sync_misses_total", "Checks that failed, or could not be started.",
		func() int64 { return sync.Counts().Misses })
	counter("tarn_sync_timeouts_total", "Readers that got the stored entry because a check took too long.",
		func() int64 { return sync.Counts().Timeouts })
	// A compressor's buffers would outweigh the answer a hundred times.
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{DisableCompression: true})
}
