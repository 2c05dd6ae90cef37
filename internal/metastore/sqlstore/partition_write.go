package sqlstore

import (
	"context"

	"tarn/internal/catalog"
	"tarn/internal/catalog/filter"
	"tarn/internal/state"
)

// AddPartitions implements catalog.Metastore.
func (s *Store) AddPartitions(ctx context.Context, t *catalog.Table, partitions []catalog.Partition) error {
	return s.write(ctx, t, func(tx *tableTx) error { return tx.insert(ctx, partitions) })
}

// UpdatePartitions implements catalog.Metastore.
func (s *Store) UpdatePartitions(ctx context.Context, t *catalog.Table, partitions []catalog.Partition) error {
	return s.write(ctx, t, func(tx *tableTx) error { return tx.update(ctx, partitions) })
}

// RenamePartition implements catalog.Metastore.
func (s *Store) RenamePartition(ctx context.Context, t *catalog.Table, name string, p catalog.Partition) error {
	return s.write(ctx, t, func(tx *tableTx) error {
		if err := tx.insert(ctx, []catalog.Partition{p}); err != nil {
			return err
		}
		if _, err := tx.Exec(ctx, `UPDATE tarn_column_stats SET partition_name = ? WHERE table_id = ? AND partition_name = ?`,
			t.PartitionName(p.Values), tx.id, name); err != nil {
			return err
		}
		return tx.delete(ctx, []string{name})
	})
}

// DropPartitions implements catalog.Metastore.
func (s *Store) DropPartitions(ctx context.Context, t *catalog.Table, names []string) error {
	return s.write(ctx, t, func(tx *tableTx) error { return tx.delete(ctx, names) })
}

// columns returns p's values for the columns from descriptor to parameters, then its key.
func (tx *tableTx) columns(ctx context.Context, p catalog.Partition) ([]any, error) {
	hash, err := tx.saveDescriptor(ctx, p.Storage)
	return []any{
		hash, p.Storage.Location, p.Resolved.String(), p.CreateTime, p.LastAccessTime, encode(p.Parameters),
		tx.id, tx.table.PartitionName(p.Values),
	}, err
}

func (tx *tableTx) insert(ctx context.Context, partitions []catalog.Partition) error {
	keys := tx.table.FilterKeys()
	for _, p := range partitions {
		args, err := tx.columns(ctx, p)
		if err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO tarn_partitions
			(descriptor, location, resolved, create_time, last_access_time, parameters, table_id, name)
			VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, args...)
		if state.IsDuplicate(err) {
			return catalog.PartitionExists(tx.table.Name, p.Values)
		} else if err != nil {
			return err
		}
		if err := tx.eachTerm(ctx, `INSERT INTO tarn_partition_index (table_id, term, name) VALUES (?, ?, ?)`,
			keys, p.Values); err != nil {
			return err
		}
	}
	return nil
}

// eachTerm runs statement on each of a partition's index entries.
func (tx *tableTx) eachTerm(ctx context.Context, statement string, keys []filter.Key, values []string) error {
	name := tx.table.PartitionName(values)
	for _, term := range filter.IndexTerms(keys, values) {
		if _, err := tx.Exec(ctx, statement, tx.id, term, name); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tableTx) update(ctx context.Context, partitions []catalog.Partition) error {
	for _, p := range partitions {
		args, err := tx.columns(ctx, p)
		if err != nil {
			return err
		}
		if err := changeOne(ctx, tx, `UPDATE tarn_partitions
			SET descriptor = ?, location = ?, resolved = ?, create_time = ?, last_access_time = ?, parameters = ?
			WHERE table_id = ? AND name = ?`, args...); err != nil {
			return tx.orNoPartition(err, p.Values)
		}
	}
	return nil
}

func (tx *tableTx) editAll(ctx context.Context, edit func(*catalog.Partition)) error {
	err := tx.eachPage(ctx, func(page []catalog.Partition) error {
		for i := range page {
			edit(&page[i])
		}
		return tx.update(ctx, page)
	})
	if err != nil {
		return err
	}
	return tx.sweepDescriptors(ctx)
}

func (tx *tableTx) delete(ctx context.Context, names []string) error {
	keys := tx.table.FilterKeys()
	for _, name := range names {
		values, err := tx.table.PartitionValues(name)
		if err != nil {
			return err
		}
		if err := changeOne(ctx, tx, `DELETE FROM tarn_partitions WHERE table_id = ? AND name = ?`, tx.id, name); err != nil {
			return tx.orNoPartition(err, values)
		}
		if err := tx.eachTerm(ctx, `DELETE FROM tarn_partition_index WHERE table_id = ? AND term = ? AND name = ?`,
			keys, values); err != nil {
			return err
		}
		if err := tx.deleteStats(ctx, name, nil); err != nil {
			return err
		}
	}
	return nil
}

func (tx *tableTx) orNoPartition(err error, values []string) error {
	return orMissing(err, func() error { return catalog.PartitionNotFound(tx.table.Name, values) })
}
