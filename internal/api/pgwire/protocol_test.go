package pgwire_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5/pgproto3"
)

type (
	messages = []pgproto3.FrontendMessage
	simple   = pgproto3.Query
	parse    = pgproto3.Parse
	bind     = pgproto3.Bind
	describe = pgproto3.Describe
	execute  = pgproto3.Execute
	sync     = pgproto3.Sync
)

// client speaks the protocol message by message.
type client struct {
	t testing.TB
	*net.TCPConn
	frontend *pgproto3.Frontend
}

func (s *server) dial(t testing.TB) *client {
	t.Helper()
	socket, err := net.Dial("tcp", s.addr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return &client{t, socket.(*net.TCPConn), pgproto3.NewFrontend(socket, socket)}
}

func startup(version uint32) *pgproto3.StartupMessage {
	return &pgproto3.StartupMessage{ProtocolVersion: version, Parameters: map[string]string{"user": "ada"}}
}

func (s *server) open(t testing.TB) *client {
	t.Helper()
	c := s.dial(t)
	c.send(startup(pgproto3.ProtocolVersion30))
	c.receive()
	return c
}

func encode(sent ...pgproto3.FrontendMessage) (data []byte) {
	for _, message := range sent {
		data, _ = message.Encode(data)
	}
	return data
}

func (c *client) send(sent ...pgproto3.FrontendMessage) { c.write(encode(sent...)) }

func (c *client) write(data []byte) {
	c.t.Helper()
	if _, err := c.Write(data); err != nil {
		c.t.Fatal(err)
	}
}

// receive summarises the replies up to ReadyForQuery, or to the connection's end.
func (c *client) receive() string {
	var replies []string
	for {
		message, err := c.frontend.Receive()
		if err != nil {
			return strings.Join(append(replies, "closed"), ", ")
		}
		if _, ok := message.(*pgproto3.ParameterStatus); !ok {
			replies = append(replies, summary(message))
		}
		if _, ok := message.(*pgproto3.ReadyForQuery); ok {
			return strings.Join(replies, ", ")
		}
	}
}

func summary(message pgproto3.BackendMessage) string {
	switch message := message.(type) {
	case *pgproto3.DataRow:
		return string(bytes.Join(message.Values, []byte("|")))
	case *pgproto3.CommandComplete:
		return string(message.CommandTag)
	case *pgproto3.ErrorResponse:
		return message.Severity + " " + message.Code
	case *pgproto3.ReadyForQuery:
		return fmt.Sprintf("ready %c", message.TxStatus)
	case *pgproto3.ParameterDescription:
		return fmt.Sprint("parameters ", message.ParameterOIDs)
	case *pgproto3.BackendKeyData:
		return fmt.Sprint("key of ", len(message.SecretKey))
	case *pgproto3.NegotiateProtocolVersion:
		return fmt.Sprint("minor ", message.NewestMinorProtocol&0xffff, message.UnrecognizedOptions)
	default:
		return strings.TrimSuffix(strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3."), "Complete")
	}
}

// conversations pairs what a client sends at once with the replies to each of its queries and Syncs.
var conversations = map[string]struct {
	sent messages
	want []string
}{
	"a script stops at its first error": {
		messages{&simple{String: "SELECT 1; SELECT nothing; SELECT 3"}, &simple{String: " -- ;\n;"}},
		[]string{"RowDescription, 1, SELECT 1, ERROR 42703, ready I", "EmptyQueryResponse, ready I"},
	},
	"an error skips to Sync, and the pipeline goes on": {
		messages{
			&parse{Query: "SELEC"}, &bind{}, &simple{String: "SELECT 1"}, &execute{}, &sync{},
			&parse{Query: "SELECT $1 + 1"}, &bind{Parameters: [][]byte{[]byte("1")}}, &execute{}, &execute{}, &sync{},
		},
		[]string{"ERROR 42601, ready I", "Parse, Bind, 2, SELECT 1, SELECT 0, ready I"},
	},
	"a portal lasts as long as its transaction": {
		messages{
			&simple{String: "BEGIN"},
			&parse{Query: "FROM range(3)"}, &bind{DestinationPortal: "p"}, &execute{Portal: "p", MaxRows: 2}, &sync{},
			&simple{String: "SELECT 9"},
			&execute{Portal: "p", MaxRows: 2}, &parse{}, &bind{DestinationPortal: "p"}, &sync{},
			&simple{String: "SELECT 1"}, &simple{String: "ROLLBACK"}, &execute{Portal: "p"}, &sync{},
		},
		[]string{
			"BEGIN, ready T", "Parse, Bind, 0, 1, PortalSuspended, ready T", "RowDescription, 9, SELECT 1, ready T",
			"2, SELECT 1, Parse, ERROR 42P03, ready E", "ERROR 25P02, ready E", "ROLLBACK, ready I", "ERROR 34000, ready I",
		},
	},
	"rows arrive before a query ends": {
		messages{&parse{Query: "FROM range(1000000000000)"}, &bind{}, &execute{MaxRows: 1}, &sync{}},
		[]string{"Parse, Bind, 0, PortalSuspended, ready I"},
	},
	"describe": {
		messages{
			&parse{Query: "SELECT $1, $2::date", ParameterOIDs: []uint32{1043}}, &describe{ObjectType: 'S'},
			&parse{}, &bind{}, &describe{ObjectType: 'P'}, &execute{}, &sync{},
		},
		[]string{"Parse, parameters [1043 1082], RowDescription, Parse, Bind, NoData, EmptyQueryResponse, ready I"},
	},
	"named statements": {
		messages{
			&parse{Name: "a", Query: "SELECT 1"}, &parse{Name: "a"}, &sync{},
			&pgproto3.Close{ObjectType: 'S', Name: "a"}, &parse{Name: "a"}, &parse{Name: "B"}, &parse{Name: "c"}, &sync{},
			&simple{String: `DEALLOCATE A; DEALLOCATE PREPARE "B"; DEALLOCATE a`},
			&simple{String: "DISCARD ALL"}, &bind{PreparedStatement: "c"}, &sync{},
		},
		[]string{
			"Parse, ERROR 42P05, ready I", "Close, Parse, Parse, Parse, ready I",
			"DEALLOCATE, DEALLOCATE, ERROR 26000, ready I", "DISCARD ALL, ready I", "ERROR 26000, ready I",
		},
	},
	"bad requests": {
		messages{
			&parse{Query: "SELECT 1; SELECT 2"}, &sync{}, &simple{String: "SELECT '\xff'"},
			&parse{Query: "SELECT $1", ParameterOIDs: []uint32{600}}, &sync{},
			&parse{Query: "SELECT $1::int"}, &bind{}, &sync{},
			&bind{Parameters: [][]byte{{1}}, ParameterFormatCodes: []int16{1}}, &sync{},
			&bind{Parameters: [][]byte{nil}, ResultFormatCodes: []int16{2}}, &sync{},
			&bind{Parameters: [][]byte{[]byte("1.5")}}, &execute{}, &sync{},
			&describe{ObjectType: '?'}, &sync{}, &pgproto3.FunctionCall{},
		},
		[]string{
			"ERROR 42601, ready I", "ERROR 22021, ready I", "ERROR 0A000, ready I", "Parse, ERROR 08P01, ready I",
			"ERROR 22P03, ready I", "ERROR 08P01, ready I", "Bind, ERROR 22P02, ready I", "ERROR 08P01, ready I",
			"ERROR 0A000, ready I",
		},
	},
}

func TestConversations(t *testing.T) {
	s := serve(t)
	for name, conversation := range conversations {
		t.Run(name, func(t *testing.T) {
			c := s.open(t)
			c.send(conversation.sent...)
			for _, want := range conversation.want {
				if got := c.receive(); got != want {
					t.Errorf("got  %s\nwant %s", got, want)
				}
			}
		})
	}
}

func TestStartup(t *testing.T) {
	extended := startup(3<<16 | 9)
	extended.Parameters["_pq_.zip"] = "on"
	s := serve(t)
	for want, sent := range map[string][]byte{
		"AuthenticationOk, key of 4, ready I":                      encode(startup(pgproto3.ProtocolVersion30)),
		"AuthenticationOk, key of 32, ready I":                     encode(startup(pgproto3.ProtocolVersion32)),
		"minor 2 [_pq_.zip], AuthenticationOk, key of 32, ready I": encode(extended),
		"FATAL 0A000, closed":                                      encode(startup(2 << 16)),
		"FATAL 08P01, closed":                                      []byte("GET / HTTP/1.1\r\n\r\n"),
	} {
		c := s.dial(t)
		c.send(&pgproto3.GSSEncRequest{}, &pgproto3.SSLRequest{})
		answers := make([]byte, 2)
		if _, err := io.ReadFull(c, answers); err != nil || string(answers) != "NN" {
			t.Fatalf("encryption: %q, %v", answers, err)
		}
		c.write(sent)
		if diff := cmp.Diff(want, c.receive()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestMalformedMessagesEndOnlyTheirConnection(t *testing.T) {
	s := serve(t)
	for _, sent := range []string{"?\x00\x00\x00\x04", "Q\x00\x00\x00\x01", "Q\xff\xff\xff\xff", "B\x00\x00\x00\x05x"} {
		c := s.open(t)
		c.write([]byte(sent))
		if got := c.receive(); got != "FATAL 08P01, closed" {
			t.Errorf("%q: %s", sent, got)
		}
	}
}

func TestLimitsOfAConnection(t *testing.T) {
	c := serve(t).open(t)
	c.send(&parse{})
	for i := range 65 {
		c.send(&bind{DestinationPortal: fmt.Sprint(i)})
	}
	c.send(&sync{})
	if got, want := c.receive(), "Parse, "+strings.Repeat("Bind, ", 64)+"ERROR 54000, ready I"; got != want {
		t.Errorf("portals: %s", got)
	}
	for i := range 5 {
		c.send(&parse{Name: strings.Repeat(fmt.Sprint(i), 15<<20)})
	}
	c.send(&sync{})
	if got := c.receive(); got != "Parse, Parse, Parse, Parse, ERROR 54000, ready I" {
		t.Errorf("statements: %s", got)
	}
}

func TestHangingUpCancelsTheQuery(t *testing.T) {
	s := serve(t)
	c := s.open(t)
	c.send(&parse{Query: endless}, &bind{}, &execute{}, &sync{})
	ctx := <-s.executing
	_ = c.Close()
	<-ctx.Done()
}

func TestCancelNeedsTheKey(t *testing.T) {
	s := serve(t)
	conn := s.connect(t, "").PgConn()
	conn.Exec(t.Context(), endless)
	ctx := <-s.executing
	wrong := slices.Clone(conn.SecretKey())
	wrong[0]++
	c := s.dial(t)
	c.send(&pgproto3.CancelRequest{ProcessID: conn.PID(), SecretKey: wrong})
	if got := c.receive(); got != "closed" || ctx.Err() != nil {
		t.Errorf("got %s, and the query's state is %v", got, ctx.Err())
	}
}

// FuzzMessages requires that no input makes the server panic or hang.
func FuzzMessages(f *testing.F) {
	for _, conversation := range conversations {
		f.Add(encode(conversation.sent...))
	}
	f.Add(binary.BigEndian.AppendUint32([]byte("P"), 1<<30))
	s := serve(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		c := s.open(t)
		c.write(data)
		_ = c.CloseWrite()
		if replies, _ := io.ReadAll(c); bytes.Contains(replies, []byte("the server's log has the details")) {
			t.Errorf("the server panicked: %q", replies)
		}
	})
}
