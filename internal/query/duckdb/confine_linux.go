package duckdb

import (
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
)

// executable still names this program after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// confine leaves this process its scratch directory to write, its roots to
// read, and no TCP, as far as the kernel has Landlock.
func confine(config workerConfig) error {
	// When memory runs out, the kernel should choose a worker and not the server.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)

	err := landlock.V5.BestEffort().Restrict(
		landlock.RWDirs(config.Scratch),
		landlock.RODirs(config.Directories...).IgnoreIfMissing(),
		landlock.ROFiles(config.Files...).IgnoreIfMissing(),
		// DuckDB sizes its memory and threads from these.
		landlock.RODirs("/sys/fs/cgroup", "/sys/devices/system/cpu").IgnoreIfMissing(),
		landlock.ROFiles("/proc/self/cgroup", "/dev/urandom").IgnoreIfMissing(),
	)
	if err != nil {
		return fmt.Errorf("confine the worker: %w", err)
	}
	return nil
}
