package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"syscall"

	"tarn/internal/api/hms"
	"tarn/internal/api/pgwire"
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
	limited := &limitedListener{TCPListener: listener.(*net.TCPListener), limit: maxConnections, log: s.log}
	return &endpoint{name: name, listener: limited}, nil
}

// dialAddress is how a client on this machine reaches the endpoint.
func (e *endpoint) dialAddress() string {
	addr := *e.listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return addr.String()
}

// openListeners takes every address. Their protocols come once the core is open.
func (s *Server) openListeners(cfg *Config) (err error) {
	if cfg.HasTLS() {
		if s.certificate, err = loadCertificate(cfg.CertFile, cfg.KeyFile, s.log); err != nil {
			return err
		}
	}
	setting := "--hms-addr"
	for _, l := range cfg.ThriftListeners() {
		e, err := s.listen("Thrift", setting, l.Addr)
		if err != nil {
			return err
		}
		s.thrift, setting = append(s.thrift, e), listenersKey
	}
	if s.sql, err = s.listen("SQL", "--sql-addr", cfg.SQLAddr); err != nil {
		return err
	}
	s.http, err = s.listen("HTTP", "--http-addr", cfg.HTTPAddr)
	return err
}

func (s *Server) attachProtocols(cfg *Config, version string) (err error) {
	for i, l := range cfg.ThriftListeners() {
		if s.thrift[i].protocol, err = s.newThriftServer(l); err != nil {
			return err
		}
	}
	host, _, _ := net.SplitHostPort(cfg.HTTPAddr)
	s.http.protocol = s.newHTTPServer(version, append([]string{host}, cfg.AllowedHosts...))
	sql := pgwire.NewServer(s.service, s.log)
	s.sql.protocol = sql
	if s.certificate != nil {
		sql.RequireTLS(s.certificate.current)
		s.http.listener = tls.NewListener(s.http.listener, s.certificate.config())
	}
	return nil
}

func (s *Server) newThriftServer(l ThriftListener) (_ *hms.Server, err error) {
	thrift := hms.NewServer(s.service, s.log)
	thrift.Listener = l.Listener
	if s.certificate != nil {
		thrift.TLS = s.certificate.config()
	}
	if l.Certificates {
		// A client with no certificate gets past the handshake, to be told so in words that it shows.
		thrift.TLS.ClientAuth = tls.VerifyClientCertIfGiven
		thrift.TLS.ClientCAs, err = readAuthorities(l.ClientCAFile)
	}
	return thrift, err
}
