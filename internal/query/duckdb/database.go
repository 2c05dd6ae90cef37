package duckdb

import (
	"context"
	"fmt"
	"strings"
	"time"

	capi "github.com/duckdb/duckdb-go-bindings"

	"tarn/internal/query/lex"
)

// The worker uses DuckDB's C API, because the database/sql driver holds a whole
// result in memory before it returns the first row.

// lockDown follows an instance's own settings. After it, only TimeZone can change.
var lockDown = []string{
	"SET GLOBAL TimeZone = 'UTC'",
	"SET autoinstall_known_extensions = false",
	"SET autoload_known_extensions = false",
	"SET allow_community_extensions = false",
	"SET allow_persistent_secrets = false",
	"SET enable_external_access = false",
	"SET allowed_configs = ['TimeZone', 'errors_as_json']",
	"SET lock_configuration = true",
}

// database is an in-memory DuckDB instance that lives as long as the process.
type database struct{ handle capi.Database }

func openDatabase(setup []string) (*database, error) {
	var db database
	if capi.Open("", &db.handle) == capi.StateError {
		return nil, fmt.Errorf("cannot open DuckDB %s", capi.LibraryVersion())
	}
	conn, err := db.connect(context.Background(), append(setup, lockDown...))
	if err != nil {
		return nil, fmt.Errorf("set DuckDB up: %w", err)
	}
	conn.close()
	return &db, nil
}

// connection serves one call. What it creates as TEMP goes with it.
type connection struct {
	handle          capi.Connection
	closing, closed chan struct{}
}

// connect returns a connection on which setup has run, and whose work ends with ctx.
func (db *database) connect(ctx context.Context, setup []string) (*connection, error) {
	c := &connection{closing: make(chan struct{}), closed: make(chan struct{})}
	if capi.Connect(db.handle, &c.handle) == capi.StateError {
		return nil, fmt.Errorf("cannot connect to DuckDB %s", capi.LibraryVersion())
	}
	go c.interruptWhenDone(ctx)
	if err := c.exec(strings.Join(append([]string{"SET errors_as_json = true"}, setup...), ";\n")); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// interruptWhenDone repeats the interrupt, because starting a statement clears it.
func (c *connection) interruptWhenDone(ctx context.Context) {
	defer close(c.closed)
	select {
	case <-ctx.Done():
	case <-c.closing:
		return
	}
	for {
		capi.Interrupt(c.handle)
		select {
		case <-time.After(10 * time.Millisecond):
		case <-c.closing:
			return
		}
	}
}

func (c *connection) close() {
	close(c.closing)
	<-c.closed
	capi.Disconnect(&c.handle)
}

func (c *connection) exec(sql string) error {
	var result capi.Result
	defer capi.DestroyResult(&result)
	if capi.Query(c.handle, sql, &result) == capi.StateError {
		return parseException(capi.ResultError(&result))
	}
	return nil
}

// prepare binds one statement. The caller destroys it.
func (c *connection) prepare(sql string) (capi.PreparedStatement, error) {
	var prepared capi.PreparedStatement
	if capi.Prepare(c.handle, sql, &prepared) == capi.StateError {
		defer capi.DestroyPrepare(&prepared)
		return capi.PreparedStatement{}, parseException(capi.PrepareError(prepared))
	}
	return prepared, nil
}

// evaluate returns the text that an expression gives, where %s in it stands for argument.
func (c *connection) evaluate(expression, argument string) ([]byte, error) {
	var result capi.Result
	defer capi.DestroyResult(&result)
	if capi.Query(c.handle, "SELECT "+fmt.Sprintf(expression, lex.Quote(argument)), &result) == capi.StateError {
		return nil, parseException(capi.ResultError(&result))
	}
	chunk := capi.FetchChunk(result)
	defer capi.DestroyDataChunk(&chunk)
	if chunk.Ptr == nil {
		return nil, parseException(capi.ResultError(&result))
	}
	return append([]byte{}, at[text](capi.VectorGetData(capi.DataChunkGetVector(chunk, 0)), 0).bytes()...), nil
}
