package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
)

// protocol is what each of the API packages serves on a listener.
type protocol interface {
	Serve(net.Listener) error
	Shutdown(context.Context) error
}

// endpoint is one listening address.
type endpoint struct {
	name     string
	listener net.Listener
	protocol protocol
}

func (s *Server) listen(name, flag, addr string) (*endpoint, error) {
	listener, err := net.Listen("tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("the %s address %s is already in use; stop what listens there, or choose another with %s",
			name, addr, flag)
	case err != nil:
		return nil, fmt.Errorf("cannot use the %s address; choose another with %s: %w", name, flag, err)
	}
	s.closers = append(s.closers, listener.Close)
	return &endpoint{name: name, listener: listener}, nil
}

// dialAddress is how a client on this machine reaches the endpoint.
func (e *endpoint) dialAddress() string {
	addr := *e.listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return addr.String()
}
