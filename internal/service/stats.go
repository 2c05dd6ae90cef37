package service

import (
	"context"

	"tarn/internal/auth"
	"tarn/internal/catalog"
)

// ColumnStats returns column statistics by partition name, or catalog.WholeTable.
func (s *Service) ColumnStats(
	ctx context.Context, who auth.Principal, t *catalog.Table, partitions, columns []string,
) (map[string][]catalog.ColumnStats, error) {
	if err := s.authorize(who, read, t.Name.Database); err != nil {
		return nil, err
	}
	return s.catalog.ColumnStats(ctx, t, partitions, columns)
}

// SetColumnStats stores column statistics.
func (s *Service) SetColumnStats(
	ctx context.Context, who auth.Principal, name catalog.Name, stats map[string][]catalog.ColumnStats,
) error {
	if err := s.authorize(who, write, name.Database); err != nil {
		return err
	}
	return s.catalog.SetColumnStats(ctx, who, name, stats)
}

// DeleteColumnStats deletes column statistics.
func (s *Service) DeleteColumnStats(
	ctx context.Context, who auth.Principal, name catalog.Name, partitions, columns []string,
) error {
	if err := s.authorize(who, write, name.Database); err != nil {
		return err
	}
	return s.catalog.DeleteColumnStats(ctx, who, name, partitions, columns)
}
