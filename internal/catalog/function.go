package catalog

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// Function returns one function.
func (c *Catalog) Function(ctx context.Context, name Name) (Function, error) {
	return c.store.Function(ctx, name.folded())
}

// Functions returns a database's functions, sorted by name.
func (c *Catalog) Functions(ctx context.Context, database string) ([]Function, error) {
	return c.store.Functions(ctx, strings.ToLower(database))
}

// CreateFunction stores a new function.
func (c *Catalog) CreateFunction(ctx context.Context, f Function) error {
	f.CreateTime = time.Now().Unix()
	if err := f.normalize(); err != nil {
		return err
	}
	return c.store.CreateFunction(ctx, f)
}

// AlterFunction replaces the named function with f, which may rename it.
func (c *Catalog) AlterFunction(ctx context.Context, name Name, f Function) error {
	old, err := c.Function(ctx, name)
	if err != nil {
		return err
	}
	f.CreateTime = old.CreateTime
	if err := f.normalize(); err != nil {
		return err
	}
	return c.store.UpdateFunction(ctx, old.Name, f)
}

// DropFunction drops a function.
func (c *Catalog) DropFunction(ctx context.Context, name Name) error {
	return c.store.DropFunction(ctx, name.folded())
}

func (f *Function) normalize() error {
	f.Name, f.OwnerType = f.Name.folded(), cmp.Or(f.OwnerType, OwnerUser)
	return checkName(f.Name.Name, "function", MaxObjectName)
}
