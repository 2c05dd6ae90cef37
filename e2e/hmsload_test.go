package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// hmsload checks every reply itself, and fails on the first wrong one.
func hmsload(t *testing.T, s *Server, args ...string) *exec.Cmd {
	t.Helper()
	args = append([]string{"-addr", s.ThriftAddr, "-warehouse", s.Warehouse}, args...)
	return Command(Build(t, "./bench/hmsload"), args...)
}

func hmsloadCounts(t *testing.T, s *Server, args ...string) (counts map[string]int) {
	t.Helper()
	if err := json.Unmarshal([]byte(Run(t, hmsload(t, s, args...)).OK(t)), &counts); err != nil {
		t.Fatal(err)
	}
	return counts
}

func TestHmsloadBench(t *testing.T) {
	Run(t, hmsload(t, Serve(t), "-tables", "50", "-partitions", "500", "-duration", "50ms")).OK(t)
}

func TestHmsloadRace(t *testing.T) {
	const rounds = 10
	s := Serve(t)
	counts := hmsloadCounts(t, s, "-mode", "race", "-rounds", fmt.Sprint(rounds))
	if got := counts["create_table won"]; got != rounds {
		t.Errorf("%d tables were created in %d rounds", got, rounds)
	}
	// Hive's losers remove directories that the winners have committed. Each batch has ten partitions.
	dirs, err := filepath.Glob(filepath.Join(s.Warehouse, "hmsload_*", "*", "dt=*", "hr=*"))
	if want := 10 * counts["add_partitions won"]; err != nil || len(dirs) < want {
		t.Errorf("%d partitions have %d directories (%v)", want, len(dirs), err)
	}
}

func TestHmsloadAnsweredWritesSurviveKill(t *testing.T) {
	s := Serve(t)
	for _, writes := range []int{8, 25, 60} {
		log := filepath.Join(t.TempDir(), "acknowledged")
		writer := hmsload(t, s, "-mode", "ack", "-log", log)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		Eventually(t, "acknowledged writes", func() bool {
			lines, _ := os.ReadFile(log) // absent at first
			return bytes.Count(lines, []byte("\n")) >= writes
		})
		s.Kill(t)
		if err := writer.Wait(); err != nil {
			t.Fatalf("hmsload -mode ack: %v", err)
		}
		s.Start(t)
		counts := hmsloadCounts(t, s, "-mode", "verify", "-log", log)
		if got := counts["tables"] + counts["batches"]; got < writes {
			t.Errorf("verified %d writes, want at least %d", got, writes)
		}
	}
}
