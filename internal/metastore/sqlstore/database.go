package sqlstore

import (
	"context"

	"tarn/internal/catalog"
	"tarn/internal/state"
)

func scanDatabase(row state.Row) (catalog.Database, error) { return scanBody[catalog.Database](row) }

func orNoDatabase(err error, name string) error {
	return orMissing(err, func() error { return catalog.DatabaseNotFound(name) })
}

// CreateDatabase implements catalog.Metastore.
func (s *Store) CreateDatabase(ctx context.Context, db catalog.Database) error {
	_, err := s.db.Exec(ctx, `INSERT INTO tarn_databases (name, body) VALUES (?, ?)`, db.Name, encode(db))
	if state.IsDuplicate(err) {
		return catalog.DatabaseExists(db.Name)
	}
	return err
}

// Database implements catalog.Metastore.
func (s *Store) Database(ctx context.Context, name string) (catalog.Database, error) {
	db, err := scanDatabase(s.db.QueryRow(ctx, `SELECT body FROM tarn_databases WHERE name = ?`, name))
	return db, orNoDatabase(err, name)
}

// Databases implements catalog.Metastore.
func (s *Store) Databases(ctx context.Context) ([]catalog.Database, error) {
	return state.Collect(ctx, s.db, scanDatabase, `SELECT body FROM tarn_databases ORDER BY name`)
}

// UpdateDatabase implements catalog.Metastore.
func (s *Store) UpdateDatabase(ctx context.Context, db catalog.Database) error {
	return orNoDatabase(changeOne(ctx, s.db, `UPDATE tarn_databases SET body = ? WHERE name = ?`, encode(db), db.Name),
		db.Name)
}

// DropDatabase implements catalog.Metastore.
func (s *Store) DropDatabase(ctx context.Context, name string, tables []*catalog.Table) error {
	err := s.db.Write(ctx, func(tx *state.Tx) error {
		for _, t := range tables {
			if err := dropTable(ctx, tx, t); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(ctx, `DELETE FROM tarn_functions WHERE database_name = ?`, name); err != nil {
			return err
		}
		return changeOne(ctx, tx, `DELETE FROM tarn_databases WHERE name = ?`, name)
	})
	if state.IsDangling(err) {
		return catalog.DatabaseHasTables(name)
	}
	return orNoDatabase(err, name)
}
