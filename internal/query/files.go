package query

import (
	"context"
	"errors"
	"maps"
	"slices"

	"tarn/internal/catalog"
	"tarn/internal/catalog/filter"
	"tarn/internal/query/prune"
	"tarn/internal/query/scan"
	"tarn/internal/schema"
	"tarn/internal/storage"
)

// maxDeletionBytes bounds the deletion vectors of a statement, which reach the engine in one message.
const maxDeletionBytes = 128 << 20

// jobOverFiles chooses the files of each table that a bound query reads.
func (b *binder) jobOverFiles(ctx context.Context, query string) (Job, error) {
	conditions, err := b.conditions(ctx, query)
	if err != nil {
		return Job{}, err
	}
	selects := make([]string, len(b.bindings))
	var files []storage.Location
	deletions := scan.Deletions{}
	for i, c := range b.bindings {
		if c.table == nil {
			continue
		}
		plan, err := b.session.planScan(ctx, c, conditions[i])
		if err != nil {
			return Job{}, err
		}
		selects[i] = plan.SQL
		maps.Copy(deletions, plan.Deletions)
		for _, file := range plan.Files {
			files = append(files, file.Location)
		}
	}
	if deletions.Bytes() > maxDeletionBytes {
		return Job{}, Errorf(ProgramLimitExceeded, "the statement's deletion vectors exceed %d MiB", maxDeletionBytes>>20).
			WithHint("Select fewer files, or run REORG TABLE ... APPLY (PURGE) in Spark.")
	}
	job := b.job(query, func(i int) string { return selects[i] })
	job.Files, job.Deletions = files, deletions
	return job, nil
}

// conditions returns, by binding, which rows the query can need.
// It refuses a query whose plan shows that the engine would get it wrong.
func (b *binder) conditions(ctx context.Context, query string) (map[int]filter.Expr, error) {
	keys := map[int]map[int]schema.Field{}
	for i, c := range b.bindings {
		if c.table == nil {
			continue
		}
		if columns := c.source.Prunable(); len(columns) > 0 {
			keys[i] = columns
		}
	}
	readsFiles := slices.ContainsFunc(b.bindings, func(c *binding) bool { return c.table != nil })
	if !readsFiles || !b.filtered || len(keys) == 0 && !b.alternatives {
		return nil, nil
	}
	job := b.job(query, func(i int) string { return prune.StandIn(i, b.bindings[i].source.Columns) })
	plan, err := b.session.engine.Plan(ctx, b.session.who, job)
	if err != nil {
		return nil, nil // reading every partition is never wrong, and a fault in the query shows when it runs
	}
	if prune.MisreadsNull(plan) {
		return nil, Errorf(FeatureNotSupported, "a column that is the constant NULL cannot be tested this way beside OR").
			WithHint("DuckDB would keep rows that fail the test. In place of one such as x LIKE '%%', write x IS NOT NULL.")
	}
	return prune.Conditions(plan, keys), nil
}

// planScan lists a table's files. If they may have moved meanwhile, it fails with
// SerializationFailure, so that a rename or a drop never looks like an empty table.
func (s *session) planScan(ctx context.Context, c *binding, condition filter.Expr) (*scan.Plan, error) {
	fsys, err := s.storage.For(ctx, s.who)
	if err != nil {
		return nil, err
	}
	var plan *scan.Plan
	partitions, err := s.partitions(ctx, c.table, condition)
	if err == nil {
		plan, err = s.scans.Plan(ctx, fsys, c.source.Where(condition), partitions)
	}
	if err == nil && len(plan.Missing) == 0 && len(plan.Files) > 0 || c.table.ID == "" { // SQL's own never move
		return plan, err
	}
	if moved, checkErr := s.hasMoved(ctx, c.table, condition, partitions); checkErr != nil {
		return nil, errors.Join(err, checkErr)
	} else if moved {
		return nil, errMoved(c.table)
	}
	return plan, err
}

func errMoved(t *catalog.Table) error {
	return Errorf(SerializationFailure, "the table %s keeps changing as its files are listed", t.Name).
		WithHint("Run the statement again.")
}

func (s *session) hasMoved(
	ctx context.Context, t *catalog.Table, condition filter.Expr, listed []catalog.Partition,
) (bool, error) {
	if unchanged, err := s.catalog.Unchanged(ctx, t); !unchanged {
		return true, err
	}
	now, err := s.partitions(ctx, t, condition)
	return !slices.EqualFunc(listed, now, func(a, b catalog.Partition) bool {
		return a.Storage.Location == b.Storage.Location
	}), err
}

// partitions returns those of t that are in the catalog, and may meet condition.
func (s *session) partitions(
	ctx context.Context, t *catalog.Table, condition filter.Expr,
) ([]catalog.Partition, error) {
	if len(t.PartitionKeys) == 0 || t.DiscoversPartitions() || t.Format() == catalog.Delta {
		return nil, nil
	}
	var partitions []catalog.Partition
	for p, err := range s.catalog.Partitions(ctx, t, catalog.Selection{Filter: condition}) {
		if errors.Is(err, catalog.ErrInvalid) && condition != nil { // a constant that no key could hold
			return s.partitions(ctx, t, nil)
		} else if err != nil {
			return nil, err
		}
		partitions = append(partitions, p)
	}
	return partitions, nil
}
