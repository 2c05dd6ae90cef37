package hms

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/thrift/lib/go/thrift"
	hive "github.com/beltran/gohive/hive_metastore"

	"tarn/internal/catalog/catalogtest"
	"tarn/internal/service/servicetest"
)

func newServer(t testing.TB) *Server {
	env := catalogtest.New(t)
	return NewServer(servicetest.New(t, env, nil), env.Log)
}

// listen serves s until the test ends, and returns its address.
func listen(t testing.TB, s *Server) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	served := make(chan error)
	go func() { served <- s.Serve(l) }()
	t.Cleanup(func() { check(t, errors.Join(s.Shutdown(context.Background()), <-served)) })
	return l.Addr().String()
}

// peer is a connection with the generated client on it.
type peer struct {
	*hive.ThriftHiveMetastoreClient
	socket *net.TCPConn
}

func dial(t testing.TB, addr string) peer {
	socket, err := net.Dial("tcp", addr)
	check(t, err)
	t.Cleanup(func() { _ = socket.Close() })
	wire := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportRW(socket), nil)
	return peer{hive.NewThriftHiveMetastoreClient(thrift.NewTStandardClient(wire, wire)), socket.(*net.TCPConn)}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p peer) wantServing(t *testing.T) {
	t.Helper()
	if names, err := p.GetAllDatabases(t.Context()); err != nil || !slices.Equal(names, []string{"default"}) {
		t.Errorf("get_all_databases: %q, %v", names, err)
	}
}

func (p peer) send(t *testing.T, data string) {
	t.Helper()
	_, err := io.WriteString(p.socket, data)
	check(t, err)
}

// rest returns all that the server sends until it closes the connection.
func (p peer) rest(t *testing.T) string {
	t.Helper()
	reply, err := io.ReadAll(p.socket)
	check(t, err)
	return string(reply)
}

// call returns the header of a call, to be followed by its fields and a zero.
func call(method string) string {
	return "\x80\x01\x00\x01" + string(lengthPrefixed([]byte(method))) + "\x00\x00\x00\x07"
}

var unreadableInput = map[string]struct{ input, want string }{
	"huge string":     {call("get_table") + "\x0b\x00\x01\x7f\xff\xff\xff", "over the limit of 100 MiB"},
	"just too long":   {call("get_table") + "\x0b\x00\x01\x06\x40\x00\x00", "over the limit of 100 MiB"},
	"huge list":       {call("add_partitions") + "\x0f\x00\x01\x0c\x7f\xff\xff\xff", "over the limit of 100 MiB"},
	"huge map":        {call("x") + "\x0d\x00\x01\x0b\x0b\x04\x00\x00\x00", "over the limit of 100 MiB"},
	"negative length": {call("get_table") + "\x0b\x00\x01\x80\x00\x00\x00", "negative length"},
	"long name":       {"\x80\x01\x00\x01\x00\x01\x00\x00", "a method name of 65536 bytes"},
	"deep":            {call("x") + strings.Repeat("\x0c\x00\x01", 100), "nested more than 32 deep"},
	"unknown type":    {call("x") + "\x63\x00\x01", "unknown value type 99"},
	"noise":           {strings.Repeat("\xde\xad", 100_000), "it starts with 0xdeaddead"},
	"framed":          {string(lengthPrefixed([]byte(call("x") + "\x00"))), "framed.transport.enabled=false"},
	"compact":         {"\x82\x21\x01\x01x\x00", "compact.protocol.enabled=false"},
	"SASL":            {"\x01\x00\x00\x00\x05PLAIN", "sasl.enabled=false"},
	"TLS":             {"\x16\x03\x01\x02\x00", "use.SSL=false"},
	"HTTP":            {"POST / HTTP/1.1\r\nHost: x\r\n\r\n", "HTTP/1.1 400 Bad Request"},
}

func TestUnreadableInputIsRefusedWithItsCause(t *testing.T) {
	addr := listen(t, newServer(t))
	bystander := dial(t, addr)
	for name, test := range unreadableInput {
		t.Run(name, func(t *testing.T) {
			p := dial(t, addr)
			p.send(t, test.input)
			if reply := p.rest(t); !strings.Contains(reply, test.want) {
				t.Errorf("got %q, want %q in it", reply, test.want)
			}
			bystander.wantServing(t)
		})
	}
}

func TestHalfSentMessage(t *testing.T) {
	s := newServer(t)
	s.timeout = 300 * time.Millisecond
	addr := listen(t, s)
	held, closed := dial(t, addr), dial(t, addr)
	claim := call("get_table") + "\x0b\x00\x01\x06\x00\x00\x00abc" // 96 MiB

	held.send(t, claim)
	if reply := held.rest(t); !strings.Contains(reply, "still incomplete after 300ms") {
		t.Errorf("held open: got %q", reply)
	}
	closed.wantServing(t) // it was idle for longer than the timeout
	closed.send(t, claim)
	check(t, closed.socket.CloseWrite())
	if reply := closed.rest(t); !strings.Contains(reply, "cut short after 31 bytes") {
		t.Errorf("closed: got %q", reply)
	}
}

func TestAConnectionThatMayCarryNoCallIsNotKept(t *testing.T) {
	s := newServer(t)
	s.timeout, s.Listener.Allow = 300*time.Millisecond, []netip.Prefix{netip.MustParsePrefix("192.0.2.0/24")}
	if heard := dial(t, listen(t, s)).rest(t); heard != "" {
		t.Errorf("got %q, want only its end", heard)
	}
}

func TestConnectionOutlivesBadCalls(t *testing.T) {
	methods["boom"] = handle(func(*session, context.Context) error { panic("a bug") })
	t.Cleanup(func() { delete(methods, "boom") })
	p := dial(t, listen(t, newServer(t)))
	wire := thrift.NewTBinaryProtocolConf(thrift.NewStreamTransportR(p.socket), nil)

	tests := []struct {
		input, want string
		code        int32
	}{
		{call("open_txns") + "\x08\x00\x01\x00\x00\x00\x01\x00", "Invalid method name: 'open_txns'", thrift.UNKNOWN_METHOD},
		{call("get_table") + "\x02\x00\x01\x01\x00", "field 1: got BOOL, want STRING", thrift.PROTOCOL_ERROR},
		{call("boom") + "\x00", "internal error in boom: a bug", thrift.INTERNAL_ERROR},
		{ // 4,194,304 empty partitions
			call("add_partitions") + "\x0f\x00\x01\x0c\x00\x40\x00\x00" + strings.Repeat("\x00", 1<<22+1),
			"over the limit of 4000000 list and map elements", thrift.PROTOCOL_ERROR,
		},
	}
	for _, test := range tests { // all are sent before any reply is read
		p.send(t, test.input)
	}
	for _, test := range tests {
		_, kind, sequence, err := wire.ReadMessageBegin(t.Context())
		check(t, err)
		got := thrift.NewTApplicationException(0, "")
		check(t, got.Read(t.Context(), wire))
		if kind != thrift.EXCEPTION || sequence != 7 || got.TypeId() != test.code ||
			!strings.Contains(got.Error(), test.want) {
			t.Errorf("got reply %d #%d: %d %q; want %d %q", kind, sequence, got.TypeId(), got, test.code, test.want)
		}
	}
	p.wantServing(t)
}

func TestUnknownFieldsAreSkipped(t *testing.T) {
	p := dial(t, listen(t, newServer(t)))
	const unknown = "\x0f\x00\x63\x0b\x00\x00\x00\x01\x00\x00\x00\x01x"
	p.send(t, call("get_databases_req")+unknown+"\x0c\x00\x01"+unknown+"\x00\x00")
	check(t, p.socket.CloseWrite())
	if reply := p.rest(t); !strings.Contains(reply, "default") {
		t.Errorf("got %q", reply)
	}
}

func TestOnewayCallGetsNoReply(t *testing.T) {
	p := dial(t, listen(t, newServer(t)))
	p.send(t, "\x80\x01\x00\x04"+call("shutdown")[4:]+"\x00")
	p.wantServing(t)
}

func TestShutdownAnswersTheCallUnderWay(t *testing.T) {
	began, release := make(chan struct{}), make(chan struct{})
	methods["slow"] = handle(func(*session, context.Context) (string, error) {
		close(began)
		<-release
		return "finished", nil
	})
	t.Cleanup(func() { delete(methods, "slow") })
	s := newServer(t)
	addr := listen(t, s)
	idle, busy := dial(t, addr), dial(t, addr)
	idle.wantServing(t)
	busy.send(t, call("slow")+"\x00")
	<-began

	stopped := make(chan error)
	go func() { stopped <- s.Shutdown(t.Context()) }()
	if reply := idle.rest(t); reply != "" {
		t.Errorf("an idle connection got %q", reply)
	}
	close(release)
	if reply := busy.rest(t); !strings.Contains(reply, "finished") {
		t.Errorf("the call under way got %q", reply)
	}
	check(t, <-stopped)
}

// replay is a connection whose input is fixed.
type replay struct {
	net.Conn
	input io.Reader
}

func (r replay) Read(p []byte) (int, error)      { return r.input.Read(p) }
func (r replay) SetReadDeadline(time.Time) error { return nil }

// FuzzMessages demands a reply to every message, with no panic behind it. The
// session is nobody's, so that no input can make the catalog touch a file.
func FuzzMessages(f *testing.F) {
	for _, test := range unreadableInput {
		f.Add(test.input[:min(len(test.input), 400)])
	}
	for name := range methods {
		f.Add(call(name) + "\x00")
		f.Add(call(name) + "\x0c\x00\x01\x0b\x00\x01\x00\x00\x00\x01x\x00\x00")
		f.Add(call(name) + "\x0f\x00\x01\x0c\x00\x00\x00\x01\x00\x00")
	}
	s := newServer(f)
	f.Fuzz(func(t *testing.T, input string) {
		var log strings.Builder
		calls := newDispatcher(&session{svc: s.svc}, slog.New(slog.NewTextHandler(&log, nil)))
		messages := &messageReader{conn: replay{input: strings.NewReader(input)}}
		for m, err := messages.next(); err == nil; m, err = messages.next() {
			if reply := calls.answer(t.Context(), m); len(reply) == 0 || log.Len() > 0 {
				t.Fatalf("replied %q, and logged: %s", reply, &log)
			}
		}
		if limit := 3*len(input) + 2*firstBufferSize; cap(messages.buf) > limit {
			t.Errorf("%d bytes of input took a buffer of %d", len(input), cap(messages.buf))
		}
	})
}
