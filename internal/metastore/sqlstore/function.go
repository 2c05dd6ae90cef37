package sqlstore

import (
	"context"

	"tarn/internal/catalog"
	"tarn/internal/state"
)

const selectFunctions = `SELECT body, database_name, name FROM tarn_functions WHERE database_name = ? `

func scanFunction(row state.Row) (catalog.Function, error) {
	var name catalog.Name
	f, err := scanBody[catalog.Function](row, &name.Database, &name.Name)
	f.Name = name
	return f, err
}

// functionError explains a failure to find the function old, or to give it the name.
func functionError(err error, old, name catalog.Name) error {
	switch {
	case state.IsDuplicate(err):
		return catalog.FunctionExists(name)
	case state.IsDangling(err):
		return catalog.DatabaseNotFound(name.Database)
	default:
		return orMissing(err, func() error { return catalog.FunctionNotFound(old) })
	}
}

// CreateFunction implements catalog.Metastore.
func (s *Store) CreateFunction(ctx context.Context, f catalog.Function) error {
	_, err := s.db.Exec(ctx, `INSERT INTO tarn_functions (database_name, name, body) VALUES (?, ?, ?)`,
		f.Name.Database, f.Name.Name, encode(f))
	return functionError(err, f.Name, f.Name)
}

// Function implements catalog.Metastore.
func (s *Store) Function(ctx context.Context, name catalog.Name) (catalog.Function, error) {
	f, err := scanFunction(s.db.QueryRow(ctx, selectFunctions+`AND name = ?`, name.Database, name.Name))
	return f, functionError(err, name, name)
}

// Functions implements catalog.Metastore.
func (s *Store) Functions(ctx context.Context, database string) ([]catalog.Function, error) {
	return state.Collect(ctx, s.db, scanFunction, selectFunctions+`ORDER BY name`, database)
}

// UpdateFunction implements catalog.Metastore.
func (s *Store) UpdateFunction(ctx context.Context, name catalog.Name, f catalog.Function) error {
	err := changeOne(ctx, s.db,
		`UPDATE tarn_functions SET database_name = ?, name = ?, body = ? WHERE database_name = ? AND name = ?`,
		f.Name.Database, f.Name.Name, encode(f), name.Database, name.Name)
	return functionError(err, name, f.Name)
}

// DropFunction implements catalog.Metastore.
func (s *Store) DropFunction(ctx context.Context, name catalog.Name) error {
	err := changeOne(ctx, s.db, `DELETE FROM tarn_functions WHERE database_name = ? AND name = ?`,
		name.Database, name.Name)
	return functionError(err, name, name)
}
