// Package duckdb is the query engine that runs DuckDB in worker processes: this
// same binary, started on demand, one for each principal. The server itself
// never opens a database, so a query can exhaust or crash only its worker.
package duckdb

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"tarn/internal/auth"
	"tarn/internal/cache"
	"tarn/internal/query"
	"tarn/internal/query/filecache"
)

const defaultIdleTimeout = 5 * time.Minute

// Options configure a Pool.
type Options struct {
	// Scratch is the directory for the workers' temporary files. The pool owns it.
	Scratch string
	// Private lists the files and directories of Tarn's own state, which no worker may read.
	Private []string
	// Lake lists local directories that most queries read, such as the warehouse.
	// It only spares the restart by which a worker gains a directory.
	Lake []string
	// MemoryLimit is the bytes that one worker may use before it spills to
	// Scratch. Zero means 80% of the machine's memory.
	MemoryLimit int64
	// CacheSize is the bytes that copies from object stores may take in Scratch. Zero means 10 GiB.
	CacheSize int64
	// IdleTimeout is how long an unused worker lives. Zero means five minutes.
	IdleTimeout time.Duration
}

// Pool implements query.Engine. The program must call RunIfWorker.
type Pool struct {
	options Options
	private privatePaths
	copies  *filecache.Cache
	answers *cache.Bounded[string, []byte]

	mu      sync.Mutex
	current map[string]*process // by principal; a stopped one is kept for its roots
	running map[*process]bool
	closed  bool
}

var _ query.Engine = (*Pool)(nil)

// NewPool returns a pool with no workers yet.
func NewPool(options Options) (*Pool, error) {
	options.IdleTimeout = cmp.Or(options.IdleTimeout, defaultIdleTimeout)
	if err := os.MkdirAll(options.Scratch, 0o700); err != nil {
		return nil, fmt.Errorf("create the scratch directory for queries: %w", err)
	}
	options.Scratch = realPath(options.Scratch)
	entries, err := os.ReadDir(options.Scratch)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if stale, _ := filepath.Match(scratchPattern, entry.Name()); stale { // left by a server that was killed
			if err := os.RemoveAll(filepath.Join(options.Scratch, entry.Name())); err != nil {
				return nil, err
			}
		}
	}
	p := &Pool{
		options: options, current: map[string]*process{}, running: map[*process]bool{},
		answers: cache.New[string, []byte](answerCacheBytes),
	}
	if p.copies, err = filecache.Open(filepath.Join(options.Scratch, "cache"), options.CacheSize); err != nil {
		return nil, err
	}
	for _, path := range append([]string{options.Scratch}, options.Private...) {
		p.private = append(p.private, realPath(path))
	}
	return p, nil
}

// Cache implements query.Engine.
func (p *Pool) Cache() *filecache.Cache { return p.copies }

// Workers returns the process ids of the running workers.
func (p *Pool) Workers() []int {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ids []int
	for w := range p.running {
		ids = append(ids, w.cmd.Process.Pid)
	}
	return ids
}

// Close stops every worker, failing the queries that still run.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.closed = true
	var stopping []*process
	for w := range p.running {
		w.stop()
		stopping = append(stopping, w)
	}
	p.mu.Unlock()
	for _, w := range stopping {
		<-w.exited
	}
	return nil
}

var errClosed = query.Errorf(query.AdminShutdown, "the server is shutting down")

// acquire returns who's worker, able to read roots. A confinement cannot be
// widened, so a worker that lacks a root finishes its calls and is replaced.
func (p *Pool) acquire(who auth.Principal, roots []root) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errClosed
	}
	w := p.current[who.Name]
	if w == nil || w.retired || !covers(w.roots, roots) {
		known := p.private.lakeRoots(p.options.Lake)
		if w != nil {
			known = slices.Concat(known, w.roots)
			p.retire(w)
		}
		var err error
		if w, err = p.start(who, widen(roots, known)); err != nil {
			return nil, query.Errorf(query.SystemError, "cannot start a query worker: %v", err)
		}
		p.current[who.Name] = w
	}
	w.calls++
	w.idle.Stop()
	return w, nil
}

func (p *Pool) start(who auth.Principal, roots []root) (*process, error) {
	w, err := startProcess(p.options, roots, p.copies.Dir(who.Name))
	if err != nil {
		return nil, err
	}
	p.running[w] = true
	w.idle = time.AfterFunc(p.options.IdleTimeout, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if w.calls == 0 {
			p.retire(w)
		}
	})
	go func() {
		defer close(w.exited)
		w.wait()
		p.mu.Lock()
		defer p.mu.Unlock()
		w.retired = true
		delete(p.running, w)
	}()
	return w, nil
}

// release ends a call. A broken worker is given no more.
func (p *Pool) release(w *process, broken bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.calls--
	if broken || w.retired {
		p.retire(w)
	} else if w.calls == 0 {
		w.idle.Reset(p.options.IdleTimeout)
	}
}

// retire stops w once its calls have ended. The caller holds p.mu.
func (p *Pool) retire(w *process) {
	w.retired = true
	if w.calls == 0 {
		w.idle.Stop()
		w.stop()
	}
}

// lost explains a call that w left unanswered.
func (p *Pool) lost(w *process) error {
	w.stop()
	<-w.exited
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return errClosed
	}
	return query.Errorf(query.SystemError, "the query worker stopped unexpectedly (%s)", w.epitaph()).
		WithHint("Run the statement again: it gets a new worker. If the system killed this one, memory ran out.")
}
