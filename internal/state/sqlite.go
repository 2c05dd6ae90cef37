package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/mattn/go-sqlite3"
)

// ErrInUse is returned by OpenSQLite when another process has the database open.
var ErrInUse = errors.New("in use by another Tarn server")

// idleReaders is how many read connections stay open between calls.
const idleReaders = 16

// OpenSQLite opens the embedded database in dir, creating and migrating it as
// needed. One process has it at a time; the system releases it if that dies.
func OpenSQLite(ctx context.Context, dir string) (*DB, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ownership := flock.New(filepath.Join(dir, "lock"))
	if got, err := ownership.TryLock(); err != nil {
		return nil, err
	} else if !got {
		return nil, ErrInUse
	}

	path := filepath.Join(dir, "tarn.db")
	db := &DB{
		ownership: ownership,
		// FULL syncs the write-ahead log at each commit; the driver's default does not.
		writers: sqlitePool(path, "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_txlock=immediate"),
		readers: sqlitePool(path, "_query_only=on"),
	}
	db.writers.SetMaxOpenConns(1)
	db.readers.SetMaxIdleConns(idleReaders)
	if err := migrate(ctx, db.writers); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return db, nil
}

func sqlitePool(path, options string) *sql.DB {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: options + "&_busy_timeout=10000&_mutex=no"}
	pool, _ := sql.Open("sqlite3", dsn.String()) // fails only if the driver is not linked
	return pool
}

// IsDuplicate reports whether err is the violation of a primary or unique key.
func IsDuplicate(err error) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && (e.ExtendedCode == sqlite3.ErrConstraintUnique || e.ExtendedCode == sqlite3.ErrConstraintPrimaryKey)
}

// IsDangling reports whether err is the violation of a foreign key.
func IsDangling(err error) bool {
	e, ok := errors.AsType[sqlite3.Error](err)
	return ok && e.ExtendedCode == sqlite3.ErrConstraintForeignKey
}
