package duckdb

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

const (
	scratchPattern = "worker-*"
	maxComplaint   = 300
)

// process is the server's handle on a worker.
type process struct {
	cmd     *exec.Cmd
	control *net.UnixConn
	scratch string
	roots   []root
	stderr  complaint
	exited  chan struct{}

	// The pool's lock guards these.
	calls   int
	retired bool
	idle    *time.Timer
}

// startProcess starts a worker that can read roots, and the directory of its principal's copies.
func startProcess(options Options, roots []root, copies string) (*process, error) {
	if err := os.MkdirAll(copies, 0o700); err != nil {
		return nil, err
	}
	self, err := executable()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(options.Scratch, scratchPattern)
	if err != nil {
		return nil, err
	}
	w := &process{scratch: scratch, roots: roots, exited: make(chan struct{})}
	if err := w.start(self, copies, options.MemoryLimit); err != nil {
		_ = os.Remove(scratch)
		return nil, err
	}
	return w, nil
}

func (w *process) start(self, copies string, memoryLimit int64) error {
	config := workerConfig{Scratch: w.scratch, Directories: []string{copies}, MemoryLimit: memoryLimit}
	for _, r := range w.roots {
		if r.info.IsDir() {
			config.Directories = append(config.Directories, r.path)
		} else {
			config.Files = append(config.Files, r.path)
		}
	}
	input, err := json.Marshal(config)
	if err != nil {
		return err
	}
	control, theirs, err := socketPair()
	if err != nil {
		return err
	}
	defer theirs.Close()
	w.control = control
	w.cmd = &exec.Cmd{
		Path:       self,
		Args:       []string{os.Args[0], workerArgument},
		Env:        []string{"TZ=UTC", "HOME=" + w.scratch, "TMPDIR=" + w.scratch},
		Dir:        w.scratch,
		Stdin:      bytes.NewReader(input),
		Stderr:     &w.stderr,
		ExtraFiles: []*os.File{theirs},
		// Its own group keeps Ctrl-C from ending queries that the server would let finish.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if path, ok := os.LookupEnv("LD_LIBRARY_PATH"); ok {
		w.cmd.Env = append(w.cmd.Env, "LD_LIBRARY_PATH="+path)
	}
	if err := w.cmd.Start(); err != nil {
		_ = control.Close()
		return err
	}
	return nil
}

// stop kills the worker, which has nothing to save.
func (w *process) stop() { _ = w.cmd.Process.Kill() }

// wait cleans up once the worker has exited.
func (w *process) wait() {
	_ = w.cmd.Wait() // epitaph reports the status
	_ = w.control.Close()
	_ = os.RemoveAll(w.scratch) // or else the next pool does
}

// epitaph says how a worker that has exited did so.
func (w *process) epitaph() string {
	line, _, _ := strings.Cut(strings.TrimSpace(string(w.stderr)), "\n")
	if line == "" {
		return w.cmd.ProcessState.String()
	}
	return w.cmd.ProcessState.String() + ": " + line
}

// complaint keeps the start of what a worker writes to its standard error.
type complaint []byte

func (c *complaint) Write(text []byte) (int, error) {
	*c = append(*c, text[:min(len(text), maxComplaint-len(*c))]...)
	return len(text), nil
}
