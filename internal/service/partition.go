package service

import (
	"context"
	"iter"

	"tarn/internal/auth"
	"tarn/internal/catalog"
)

// Partitions yields the chosen partitions of a table. An error ends the sequence.
func (s *Service) Partitions(
	ctx context.Context, who auth.Principal, t *catalog.Table, choose catalog.Selection,
) iter.Seq2[catalog.Partition, error] {
	if err := s.authorize(who, read, t.Name.Database); err != nil {
		return func(yield func(catalog.Partition, error) bool) { yield(catalog.Partition{}, err) }
	}
	return s.catalog.Partitions(ctx, t, choose)
}

// PartitionNames returns the names of the chosen partitions of a table.
func (s *Service) PartitionNames(
	ctx context.Context, who auth.Principal, t *catalog.Table, choose catalog.Selection,
) ([]string, error) {
	if err := s.authorize(who, read, t.Name.Database); err != nil {
		return nil, err
	}
	return s.catalog.PartitionNames(ctx, t, choose)
}

// Partition returns the partition that has exactly these values.
func (s *Service) Partition(
	ctx context.Context, who auth.Principal, t *catalog.Table, values []string,
) (catalog.Partition, error) {
	if err := s.authorize(who, read, t.Name.Database); err != nil {
		return catalog.Partition{}, err
	}
	return s.catalog.Partition(ctx, t, values)
}

// AddPartitions adds partitions, and returns those that are new.
func (s *Service) AddPartitions(
	ctx context.Context, who auth.Principal, name catalog.Name, partitions []catalog.Partition, ifNotExists bool,
) ([]catalog.Partition, error) {
	if err := s.authorize(who, write, name.Database); err != nil {
		return nil, err
	}
	return s.catalog.AddPartitions(ctx, who, name, partitions, ifNotExists)
}

// AlterPartitions replaces partitions.
func (s *Service) AlterPartitions(
	ctx context.Context, who auth.Principal, name catalog.Name, partitions []catalog.Partition, opts catalog.AlterOptions,
) error {
	if err := s.authorize(who, write, name.Database); err != nil {
		return err
	}
	return s.catalog.AlterPartitions(ctx, who, name, partitions, opts)
}

// RenamePartition gives a partition new values.
func (s *Service) RenamePartition(
	ctx context.Context, who auth.Principal, name catalog.Name, oldValues []string, p catalog.Partition,
) error {
	if err := s.authorize(who, write, name.Database); err != nil {
		return err
	}
	return s.catalog.RenamePartition(ctx, who, name, oldValues, p)
}

// DropPartitions drops partitions, and returns them.
func (s *Service) DropPartitions(
	ctx context.Context, who auth.Principal, name catalog.Name, values [][]string, opts catalog.DropPartitionOptions,
) ([]catalog.Partition, error) {
	if err := s.authorize(who, write, name.Database); err != nil {
		return nil, err
	}
	return s.catalog.DropPartitions(ctx, who, name, values, opts)
}
