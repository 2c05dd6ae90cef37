package server

import (
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// maxConnections is how many one address keeps open.
const maxConnections = 10_000

// limitedListener closes the connections that come while it is full. Left
// in the kernel's queue, their clients would wait with no word of why.
type limitedListener struct {
	*net.TCPListener

	limit  int64
	log    *slog.Logger
	open   atomic.Int64
	warned time.Time
}

// Accept has one caller at a time.
func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		if l.open.Load() < l.limit {
			l.open.Add(1)
			return &countedConn{conn, sync.OnceFunc(func() { l.open.Add(-1) })}, nil
		}
		if time.Since(l.warned) > time.Minute {
			l.warned = time.Now()
			l.log.Warn("too many connections, so new ones are closed; find the client that keeps them open, or add a replica",
				"address", l.Addr().String(), "limit", l.limit, "client", conn.RemoteAddr().String())
		}
		_ = conn.Close()
	}
}

type countedConn struct {
	*net.TCPConn

	leave func()
}

func (c *countedConn) Close() error {
	c.leave()
	return c.TCPConn.Close()
}
