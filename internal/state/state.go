// Package state is Tarn's own SQL database: its connections, transactions,
// locks and migrations. Each package that stores something keeps its own
// queries, written in portable SQL with "?" placeholders.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"sync"
)

// Querier runs statements, on the database or in a transaction. Statements are
// prepared once and kept, so their text must not vary with the data.
type Querier interface {
	Query(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRow(ctx context.Context, query string, args ...any) Row
	// Exec returns the number of rows that the statement changed.
	Exec(ctx context.Context, query string, args ...any) (int64, error)
}

// Row is the first row of a result. Scan returns sql.ErrNoRows if there is none.
type Row interface{ Scan(dest ...any) error }

type failedRow struct{ err error }

func (r failedRow) Scan(...any) error { return r.err }

// DB is an open database. It is safe for concurrent use.
type DB struct {
	readers, writers *sql.DB
	statements       sync.Map // query text to *sql.Stmt, on readers
	locks            namedLocks
	commits          groupCommit
	ownership        io.Closer
}

// Close closes the database, which another process may then open.
func (db *DB) Close() error {
	return errors.Join(db.readers.Close(), db.writers.Close(), db.ownership.Close())
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	var one int
	return db.QueryRow(ctx, "SELECT 1").Scan(&one)
}

func (db *DB) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := db.statements.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := db.readers.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if first, lost := db.statements.LoadOrStore(query, stmt); lost {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

// brief detaches a statement from cancellation, which the SQLite driver pays
// for with a goroutine per row. Callers check ctx between statements instead.
func brief(ctx context.Context) (context.Context, error) {
	return context.WithoutCancel(ctx), ctx.Err()
}

// Query reads the latest committed state.
func (db *DB) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return queryRows(ctx, db.prepared, query, args)
}

// QueryRow reads one row of the latest committed state.
func (db *DB) QueryRow(ctx context.Context, query string, args ...any) Row {
	return queryRow(ctx, db.prepared, query, args)
}

// Exec runs one statement in a transaction of its own.
func (db *DB) Exec(ctx context.Context, query string, args ...any) (changed int64, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		changed, err = tx.Exec(ctx, query, args...)
		return err
	})
	return changed, err
}

// Read runs read on one unchanging snapshot.
func (db *DB) Read(ctx context.Context, read func(*Tx) error) error {
	tx, err := begin(ctx, db.readers)
	if err != nil {
		return err
	}
	defer func() { _ = tx.tx.Rollback() }() // nothing was written
	return read(tx)
}

func begin(ctx context.Context, pool *sql.DB) (*Tx, error) {
	ctx, err := brief(ctx)
	if err != nil {
		return nil, err
	}
	tx, err := pool.BeginTx(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("begin a transaction in Tarn's database: %w", err)
	}
	return &Tx{tx: tx, statements: map[string]*sql.Stmt{}}, nil
}

// Tx is a transaction. It is not safe for concurrent use.
type Tx struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
}

func (tx *Tx) prepared(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := tx.statements[query]; ok {
		return stmt, nil
	}
	stmt, err := tx.tx.PrepareContext(ctx, query)
	if err == nil {
		tx.statements[query] = stmt
	}
	return stmt, err
}

// Query implements Querier.
func (tx *Tx) Query(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return queryRows(ctx, tx.prepared, query, args)
}

// QueryRow implements Querier.
func (tx *Tx) QueryRow(ctx context.Context, query string, args ...any) Row {
	return queryRow(ctx, tx.prepared, query, args)
}

// Exec implements Querier.
func (tx *Tx) Exec(ctx context.Context, query string, args ...any) (int64, error) {
	ctx, stmt, err := prepare(ctx, tx.prepared, query)
	if err != nil {
		return 0, err
	}
	result, err := stmt.ExecContext(ctx, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

type preparer func(ctx context.Context, query string) (*sql.Stmt, error)

func prepare(ctx context.Context, prepared preparer, query string) (context.Context, *sql.Stmt, error) {
	ctx, err := brief(ctx)
	if err != nil {
		return nil, nil, err
	}
	stmt, err := prepared(ctx, query)
	return ctx, stmt, err
}

func queryRows(ctx context.Context, prepared preparer, query string, args []any) (*sql.Rows, error) {
	ctx, stmt, err := prepare(ctx, prepared, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, args...)
}

func queryRow(ctx context.Context, prepared preparer, query string, args []any) Row {
	ctx, stmt, err := prepare(ctx, prepared, query)
	if err != nil {
		return failedRow{err}
	}
	return stmt.QueryRowContext(ctx, args...)
}

// Each runs a query and calls visit on each row, until visit fails.
func Each(ctx context.Context, q Querier, visit func(Row) error, query string, args ...any) error {
	rows, err := q.Query(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Collect runs a query and returns what scan makes of each row.
func Collect[T any](ctx context.Context, q Querier, scan func(Row) (T, error), query string, args ...any) ([]T, error) {
	var all []T
	err := Each(ctx, q, func(row Row) error {
		one, err := scan(row)
		all = append(all, one)
		return err
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return all, nil
}

// ScanValue reads a row of one column, for Collect.
func ScanValue[T any](row Row) (T, error) {
	var value T
	err := row.Scan(&value)
	return value, err
}
