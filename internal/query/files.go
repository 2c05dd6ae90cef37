package query

import (
	"context"
	"maps"
	"slices"

	"tarn/internal/catalog/filter"
	"tarn/internal/query/filecache"
	"tarn/internal/query/prune"
	"tarn/internal/query/scan"
	"tarn/internal/schema"
	"tarn/internal/storage"
)

// maxDeletionBytes bounds the deletion vectors of a statement, which reach the engine in one message.
const maxDeletionBytes = 128 << 20

// jobOverFiles chooses the files of each table that a bound query reads, and copies the remote ones.
func (b *binder) jobOverFiles(ctx context.Context, query string) (Job, *filecache.Lease, error) {
	if err := b.readLogs(ctx); err != nil {
		return Job{}, nil, err
	}
	if err := b.narrow(ctx, query); err != nil {
		return Job{}, nil, err
	}
	if err := b.listFiles(ctx); err != nil {
		return Job{}, nil, err
	}
	lease, copies, err := b.copyFiles(ctx)
	if err != nil {
		return Job{}, nil, err
	}
	job, err := b.jobOver(ctx, query, copies)
	if err != nil && lease != nil {
		lease.Release()
	}
	return job, lease, err
}

// tables returns the bindings that read files.
func (b *binder) tables() []*binding {
	return slices.DeleteFunc(slices.Clone(b.bindings), func(c *binding) bool { return c.table == nil })
}

func (b *binder) jobOver(ctx context.Context, query string, copies map[*binding][]filecache.Copy) (Job, error) {
	selects := map[*binding]string{}
	var files []storage.Location
	deletions := scan.Deletions{}
	for _, c := range b.tables() {
		plan, err := c.files.Plan(ctx, copies[c])
		if err != nil {
			return Job{}, err
		}
		selects[c] = plan.SQL
		maps.Copy(deletions, plan.Deletions)
		for _, file := range plan.Files {
			files = append(files, file.Location)
		}
	}
	if deletions.Bytes() > maxDeletionBytes {
		return Job{}, Errorf(ProgramLimitExceeded, "the statement's deletion vectors exceed %d MiB", maxDeletionBytes>>20).
			WithHint("Select fewer files, or run REORG TABLE ... APPLY (PURGE) in Spark.")
	}
	job := b.job(query, func(i int) string { return selects[b.bindings[i]] })
	job.Files, job.Deletions = files, deletions
	return job, nil
}

// narrow tells each table's source what the query needs of it.
func (b *binder) narrow(ctx context.Context, query string) error {
	conditions, err := b.conditions(ctx, query)
	if err != nil {
		return err
	}
	for i, c := range b.bindings {
		if c.table != nil {
			c.source = c.source.Where(conditions[i])
		}
	}
	if !slices.ContainsFunc(b.tables(), func(c *binding) bool { return c.source.Sliceable() }) {
		return nil
	}
	job := b.job(query, func(i int) string { return prune.ColumnsStandIn(i, b.bindings[i].source.Columns) })
	// Without a plan all columns are read, and a fault in the query shows when it runs.
	if explanation, err := b.session.engine.Explain(ctx, b.session.who, job); err == nil {
		columns := prune.Columns(explanation)
		for i, c := range b.bindings {
			if c.table != nil {
				c.source = c.source.Needing(columns[i])
			}
		}
	}
	return nil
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
