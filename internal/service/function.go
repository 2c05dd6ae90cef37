package service

import (
	"context"

	"tarn/internal/auth"
	"tarn/internal/catalog"
)

// Functions returns a database's functions.
func (s *Service) Functions(ctx context.Context, who auth.Principal, database string) ([]catalog.Function, error) {
	if err := s.authorize(who, read, database); err != nil {
		return nil, err
	}
	return s.catalog.Functions(ctx, database)
}

// Function returns one function.
func (s *Service) Function(ctx context.Context, who auth.Principal, name catalog.Name) (catalog.Function, error) {
	if err := s.authorize(who, read, name.Database); err != nil {
		return catalog.Function{}, err
	}
	return s.catalog.Function(ctx, name)
}

// CreateFunction creates a function.
func (s *Service) CreateFunction(ctx context.Context, who auth.Principal, f catalog.Function) error {
	if err := s.authorize(who, write, f.Name.Database); err != nil {
		return err
	}
	return s.catalog.CreateFunction(ctx, f)
}

// AlterFunction replaces or renames a function.
func (s *Service) AlterFunction(ctx context.Context, who auth.Principal, name catalog.Name, f catalog.Function) error {
	if err := s.authorize(who, write, name.Database, f.Name.Database); err != nil {
		return err
	}
	return s.catalog.AlterFunction(ctx, name, f)
}

// DropFunction drops a function.
func (s *Service) DropFunction(ctx context.Context, who auth.Principal, name catalog.Name) error {
	if err := s.authorize(who, write, name.Database); err != nil {
		return err
	}
	return s.catalog.DropFunction(ctx, name)
}
