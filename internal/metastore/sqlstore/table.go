package sqlstore

import (
	"context"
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
	cached, now := s.tables.Get(name), s.db.Epoch()
	if cached != nil && s.db.IsCurrent(state.Epoch(cached.checked.Load())) {
		return cached.Table, nil
	} else if cached != nil {
		if err := s.db.QueryRow(ctx, `SELECT id, version`+where, name.Database, name.Name).Scan(&id, &version); err != nil {
			return nil, tableError(err, name)
		}
		if id == cached.ID && version == cached.Version {
			cached.checked.Store(uint64(now))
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
	return s.db.Write(ctx, func(tx *state.Tx) error {
		_, err := tx.Exec(ctx,
			`INSERT INTO tarn_tables (version, database_name, name, table_type, resolved, body) VALUES (1, ?, ?, ?, ?, ?)`,
			t.Name.Database, t.Name.Name, t.Type, t.Resolved.String(), encode(t))
		if err != nil {
			return tableError(err, t.Name)
		}
		err = tx.QueryRow(ctx, `SELECT id, version FROM tarn_tables WHERE database_name = ? AND name = ?`,
			t.Name.Database, t.Name.Name).Scan(&t.ID, &t.Version)
		if err != nil {
			return err
		}
		return newTableTx(tx, t).insert(ctx, partitions)
	})
}

// UpdateTable implements catalog.Metastore.
func (s *Store) UpdateTable(ctx context.Context, t *catalog.Table, edit func(*catalog.Partition)) error {
	err := s.write(ctx, t, func(tx *tableTx) error {
		err := changeOne(ctx, tx, `UPDATE tarn_tables
			SET version = version + 1, database_name = ?, name = ?, table_type = ?, resolved = ?, body = ?
			WHERE id = ? AND version = ?`,
			t.Name.Database, t.Name.Name, t.Type, t.Resolved.String(), encode(t), tx.id, t.Version)
		if err != nil || edit == nil {
			return tableError(orMissing(err, func() error { return catalog.TableChanged(t.Name) }), t.Name)
		}
		return tx.editAll(ctx, edit)
	})
	if err == nil {
		t.Version++
	}
	return err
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

// inTable runs work in a transaction in which t exists.
func inTable(ctx context.Context, t *catalog.Table, work func(*tableTx) error) func(*state.Tx) error {
	return func(tx *state.Tx) error {
		var version int64
		if err := tx.QueryRow(ctx, `SELECT version FROM tarn_tables WHERE id = ?`, rowID(t)).Scan(&version); err != nil {
			return tableError(err, t.Name)
		}
		return work(newTableTx(tx, t))
	}
}

func (s *Store) read(ctx context.Context, t *catalog.Table, work func(*tableTx) error) error {
	return s.db.Read(ctx, inTable(ctx, t, work))
}

func (s *Store) write(ctx context.Context, t *catalog.Table, work func(*tableTx) error) error {
	return s.db.Write(ctx, inTable(ctx, t, work))
}
