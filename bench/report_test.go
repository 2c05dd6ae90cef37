// Package bench measures Tarn beside its peers, in one run on one machine, and
// checks every answer that it times. Run it with "make bench". To add a
// measurement, write a Benchmark function that calls record.
package bench

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"tarn/e2e"
)

// figure is one row of the report.
type figure struct {
	what, unit string
	tarn, peer float64
	peerName   string
}

func TestMain(m *testing.M) { os.Exit(e2e.Main(m)) }

// record prints a benchmark's figures. One that the peer has nothing to set beside has a peer of 0.
func record(figures ...figure) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nMeasure\tUnit\tTarn\tPeer\tTarn/peer\tThe peer")
	for _, f := range figures {
		peer, ratio := "-", "-"
		if f.peer != 0 {
			peer, ratio = rounded(f.peer), rounded(f.tarn/f.peer)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", f.what, f.unit, rounded(f.tarn), peer, ratio, f.peerName)
	}
	_ = table.Flush()
}

func rounded(x float64) string {
	if x >= 100 {
		return fmt.Sprintf("%.0f", x)
	}
	return fmt.Sprintf("%.3g", x)
}

// milliseconds times f.
func milliseconds(f func()) float64 {
	start := time.Now()
	f()
	return time.Since(start).Seconds() * 1000
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }
