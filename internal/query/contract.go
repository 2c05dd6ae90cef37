// Package query runs SQL for a principal: it binds the names in a statement to
// the catalog's files as they are now, and hands it to an engine.
package query

import (
	"context"
	"math/big"

	"tarn/internal/schema"
)

// Session is one client's connection to SQL. It runs one call at a time, but
// several Rows may be open at once. Cancelling a call's context stops the work.
type Session interface {
	// Prepare checks one statement and describes it. hints gives the types of
	// the leading parameters ($1, $2, ...); the zero Type leaves one to be inferred.
	Prepare(ctx context.Context, sql string, hints []schema.Type) (*Statement, error)
	// Execute runs one statement, with its names bound afresh. An argument is a
	// value as in Rows; a string is cast to the parameter's type, as SQL casts text.
	// ctx governs the returned Rows until they are closed.
	Execute(ctx context.Context, sql string, hints []schema.Type, args []any) (Rows, error)
	// Settings returns the session's settings, such as TimeZone, by their PostgreSQL names.
	Settings() map[string]string
	// Transaction reports where the session stands between BEGIN and COMMIT.
	Transaction() TransactionState
	// Fail marks an open transaction as failed, for an error that the session did not see.
	Fail()
	Close() error
}

// SessionOptions are a client's choices at connection time.
type SessionOptions struct {
	Database string            // empty means "default"
	Settings map[string]string // unknown ones are ignored
}

// TransactionState is where a session stands between BEGIN and COMMIT.
type TransactionState int

// The states of a transaction.
const (
	Idle TransactionState = iota
	InTransaction
	FailedTransaction
)

// Statement describes a prepared statement.
type Statement struct {
	Params  []schema.Type
	Columns []Column // nil if it returns no rows
}

// Column describes one column of a result.
type Column struct {
	Name string
	Type schema.Type
}

// Rows streams a result. By the kind of its column, a value is nil or:
//
//	Boolean                      bool
//	TinyInt ... BigInt           int64
//	Float, Double                float32, float64
//	Decimal                      Decimal
//	String, Char, Varchar        string
//	Variant                      string, holding JSON
//	Binary                       []byte
//	Date, Timestamp, TimestampNTZ  time.Time in UTC, or Infinity
//	Time                         time.Duration since midnight
//	Interval                     Interval
//	Array, Struct                []any; a struct's values are in its fields' order
//	Map                          []MapEntry
type Rows interface {
	// Columns is nil for a statement that returns no rows.
	Columns() []Column
	// Command names the statement as PostgreSQL's tag does, without a count: "SELECT", "CREATE VIEW".
	Command() string
	// Next returns the next row, which is valid until the next call, or io.EOF.
	Next() ([]any, error)
	Close() error
}

// Decimal is the exact number Unscaled / 10^Scale.
type Decimal struct {
	Unscaled *big.Int
	Scale    int
}

// Interval is a span of calendar months, days and time.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Infinity is the date or timestamp after (1) or before (-1) all others.
type Infinity int

// MapEntry is one entry of a map.
type MapEntry struct{ Key, Value any }

// Error is a failure that a SQL client should see, with its SQLSTATE.
type Error struct {
	Code    string
	Message string
	Hint    string
}

func (e *Error) Error() string { return e.Message }
