// Tally reads the output of "go test -json". It prints a line for each package
// and the output of whatever failed, and ends with "N passed, N failed".
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

func main() {
	if !tally(os.Stdin, os.Stdout) {
		os.Exit(1)
	}
}

// event is one line of input; see "go doc test2json".
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

// run is the state of one package's tests.
type run struct {
	output map[string][]string // of tests that have not ended; "" is the package itself
	failed bool
}

type counts struct{ passed, failed, skipped int }

// tally reports whether some test passed and nothing failed.
func tally(in io.Reader, out io.Writer) bool {
	var total counts
	runs := map[string]*run{}
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var e event
		switch err := json.Unmarshal(lines.Bytes(), &e); {
		case err != nil:
			fmt.Fprintln(out, lines.Text())
		case e.Package == "": // the compiler's messages
			fmt.Fprint(out, e.Output)
		default:
			if runs[e.Package] == nil {
				runs[e.Package] = &run{output: map[string][]string{}}
			}
			runs[e.Package].record(e, &total, out)
		}
	}
	if err := lines.Err(); err != nil {
		fmt.Fprintln(out, "reading the test output:", err)
		total.failed++
	}
	fmt.Fprintf(out, "%d passed, %d failed", total.passed, total.failed)
	if total.skipped > 0 {
		fmt.Fprintf(out, ", %d skipped", total.skipped)
	}
	fmt.Fprintln(out)
	return total.passed > 0 && total.failed == 0
}

func (r *run) record(e event, total *counts, out io.Writer) {
	switch {
	case e.Action == "output":
		r.output[e.Test] = append(r.output[e.Test], e.Output)
	case e.Test == "" && e.Action == "pass":
		fmt.Fprintf(out, "ok  \t%s\t%.1fs\n", e.Package, e.Elapsed)
	case e.Test == "" && e.Action == "fail":
		for _, test := range slices.Backward(slices.Sorted(maps.Keys(r.output))) {
			r.flush(test, out)
		}
		if !r.failed { // it did not build, or it crashed or timed out
			total.failed++
		}
	case e.Test == "":
	case e.Action == "pass":
		total.passed++
		delete(r.output, e.Test)
	case e.Action == "skip":
		total.skipped++
		r.flush(e.Test, out)
	case e.Action == "fail":
		total.failed++
		r.failed = true
		r.flush(e.Test, out)
	}
}

func (r *run) flush(test string, out io.Writer) {
	fmt.Fprint(out, strings.Join(r.output[test], ""))
	delete(r.output, test)
}
