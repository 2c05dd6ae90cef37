package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strconv"
	"sync/atomic"

	"tarn/internal/catalog"
	"tarn/internal/state"
)

// rowID returns the key of t's row. An ID from elsewhere gives 0, which no row has.
func rowID(t *catalog.Table) int64 {
	id, _ := strconv.ParseInt(t.ID, 10, 64)
	return id
}

// tableError explains a failure to find a table, or to give it its name.
func tableError(err error, name catalog.Name) error {
	switch {
	case err == nil:
		return nil
	case state.IsDuplicate(err):
		return catalog.TableExists(name)
	case state.IsDangling(err):
		return catalog.DatabaseNotFound(name.Database)
	default:
		return orMissing(err, func() error { return catalog.TableNotFound(name) })
	}
}

type cachedTable struct {
	*catalog.Table
	checked atomic.Uint64 // a state.Epoch at which it was the current entry
}

// Table implements catalog.Metastore. It is Spark's hottest call, so for an entry
// that is already decoded it reads only the ID and version, and only after a commit.
func (s *Store) Table(ctx context.Context, name catalog.Name) (*catalog.Table, error) {
	const where = ` FROM tarn_tables WHERE database_name = ? AND name = ?`
	var id string
	var version int64
	now := s.db.Epoch(ctx)
	cached := s.tables.Get(name)
	if cached != nil && now.Is(state.Epoch(cached.checked.Load())) {
		return cached.Table, nil
	} else if cached != nil {
		if err := s.db.QueryRow(ctx, `SELECT id, version`+where, name.Database, name.Name).Scan(&id, &version); err != nil {
			return nil, tableError(err, name)
		}
		if id == cached.ID && version == cached.Version {
			if now.IsKnown() {
				cached.checked.Store(uint64(now))
			}
			return cached.Table, nil
		}
	}
	var size int
	row := s.db.QueryRow(ctx, `SELECT body, id, version, length(body)`+where, name.Database, name.Name)
	t, err := scanBody[*catalog.Table](row, &id, &version, &size)
	if err != nil {
		return nil, tableError(err, name)
	}
	t.Name, t.ID, t.Version = name, id, version
	cached = &cachedTable{Table: t}
	cached.checked.Store(uint64(now))
	s.tables.Put(name, cached, size)
	return t, nil
}

// Tables implements catalog.Metastore.
func (s *Store) Tables(ctx context.Context, database string) ([]catalog.TableSummary, error) {
	return state.Collect(ctx, s.db, func(row state.Row) (catalog.TableSummary, error) {
		t := catalog.TableSummary{Name: catalog.Name{Database: database}}
		err := row.Scan(&t.Name.Name, &t.ID, &t.Version, &t.Type)
		return t, err
	}, `SELECT name, id, version, table_type FROM tarn_tables WHERE database_name = ? ORDER BY name`, database)
}

// CreateTable implements catalog.Metastore.
func (s *Store) CreateTable(ctx context.Context, t *catalog.Table, partitions []catalog.Partition) error {
	return s.ReplaceTable(ctx, nil, t, partitions)
}

// ReplaceTable implements catalog.Replacer. old may be nil.
func (s *Store) ReplaceTable(ctx context.Context, old, t *catalog.Table, partitions []catalog.Partition) (err error) {
	var id int64
	if len(partitions) == 0 && old == nil {
		id, err = insertTable(ctx, s.db, t)
	} else {
		err = s.db.Write(ctx, func(tx *state.Tx) (err error) {
			if old != nil {
				if err := dropTable(ctx, tx, old); err != nil {
					return err
				}
			}
			if id, err = insertTable(ctx, tx, t); err != nil {
				return err
			}
			return (&tableTx{Tx: tx, table: t, id: id}).insert(ctx, partitions)
		})
	}
	if err != nil {
		return s.insertError(ctx, err, t, partitions)
	}
	t.ID, t.Version = strconv.FormatInt(id, 10), 1
	return nil
}

func insertTable(ctx context.Context, q state.Querier, t *catalog.Table) (int64, error) {
	id, err := q.Insert(ctx,
		`INSERT INTO tarn_tables (version, database_name, name, table_type, resolved, body) VALUES (1, ?, ?, ?, ?, ?)`,
		t.Name.Database, t.Name.Name, t.Type, t.Resolved.String(), encode(t))
	return id, tableError(err, t.Name)
}

// UpdateTable implements catalog.Metastore.
func (s *Store) UpdateTable(ctx context.Context, t *catalog.Table, edit func(*catalog.Partition)) (err error) {
	if edit == nil {
		err = updateTable(ctx, s.db, t)
	} else {
		err = s.db.Write(ctx, func(tx *state.Tx) error {
			if err := updateTable(ctx, tx, t); err != nil {
				return err
			}
			return newTableTx(tx, t).editAll(ctx, edit)
		})
	}
	if err == nil {
		t.Version++
	}
	return err
}

func updateTable(ctx context.Context, q state.Querier, t *catalog.Table) error {
	err := changeOne(ctx, q, `UPDATE tarn_tables
		SET version = version + 1, database_name = ?, name = ?, table_type = ?, resolved = ?, body = ?
		WHERE id = ? AND version = ?`,
		t.Name.Database, t.Name.Name, t.Type, t.Resolved.String(), encode(t), rowID(t), t.Version)
	if errors.Is(err, sql.ErrNoRows) {
		return cmp.Or(checkTable(ctx, q, selectVersion, t), catalog.TableChanged(t.Name))
	}
	return tableError(err, t.Name)
}

// DropTable implements catalog.Metastore.
func (s *Store) DropTable(ctx context.Context, t *catalog.Table) error {
	return dropTable(ctx, s.db, t)
}

func dropTable(ctx context.Context, q state.Querier, t *catalog.Table) error {
	return tableError(changeOne(ctx, q, `DELETE FROM tarn_tables WHERE id = ?`, rowID(t)), t.Name)
}

// tableTx is a transaction on what belongs to one table.
type tableTx struct {
	*state.Tx
	table       *catalog.Table
	id          int64
	descriptors descriptors
}

func newTableTx(tx *state.Tx, t *catalog.Table) *tableTx {
	return &tableTx{Tx: tx, table: t, id: rowID(t)}
}

const selectVersion = `SELECT version FROM tarn_tables WHERE id = ?`

// checkTable runs a form of selectVersion, and fails unless t exists.
func checkTable(ctx context.Context, q state.Querier, query string, t *catalog.Table) error {
	_, err := state.ScanValue[int64](q.QueryRow(ctx, query, rowID(t)))
	return tableError(err, t.Name)
}

// read runs work on a snapshot in which t exists.
func (s *Store) read(ctx context.Context, t *catalog.Table, work func(*tableTx) error) error {
	return s.db.Read(ctx, func(tx *state.Tx) error {
		if err := checkTable(ctx, tx, selectVersion, t); err != nil {
			return err
		}
		return work(newTableTx(tx, t))
	})
}

// write runs work with t's row locked, which makes it the only writer of all that belongs to t.
func (s *Store) write(ctx context.Context, t *catalog.Table, work func(*tableTx) error) error {
	return s.db.Write(ctx, func(tx *state.Tx) error {
		if err := checkTable(ctx, tx, tx.ForUpdate(selectVersion), t); err != nil {
			return err
		}
		return work(newTableTx(tx, t))
	})
}
