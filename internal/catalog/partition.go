package catalog

import (
	"context"
	"iter"
	"maps"
	"slices"

	"tarn/internal/storage"
)

// Partitions yields the chosen partitions of t in order of name, from one
// snapshot. An error ends the sequence.
func (c *Catalog) Partitions(ctx context.Context, t *Table, choose Selection) iter.Seq2[Partition, error] {
	return c.store.Partitions(ctx, t, t.canonical(choose))
}

// PartitionNames returns the names of the chosen partitions of t, sorted.
func (c *Catalog) PartitionNames(ctx context.Context, t *Table, choose Selection) ([]string, error) {
	return c.store.PartitionNames(ctx, t, t.canonical(choose))
}

// Partition returns the partition of t that has exactly these values.
func (c *Catalog) Partition(ctx context.Context, t *Table, values []string) (Partition, error) {
	found, err := c.lookUp(ctx, t, [][]string{values}, false)
	if err != nil {
		return Partition{}, err
	}
	return found[0], nil
}

// Collect gathers a sequence of partitions.
func Collect(partitions iter.Seq2[Partition, error]) ([]Partition, error) {
	var all []Partition
	for p, err := range partitions {
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	return all, nil
}

// canonical respells the names in choose as they are stored, and drops those that cannot be t's.
func (t *Table) canonical(choose Selection) Selection {
	if choose.Names != nil {
		names := make([]string, 0, len(choose.Names))
		for _, name := range choose.Names {
			if values, err := t.PartitionValues(name); err == nil {
				names = append(names, t.PartitionName(values))
			}
		}
		choose.Names = names
	}
	return choose
}

func (t *Table) partitionNames(partitions []Partition) []string {
	names := make([]string, len(partitions))
	for i, p := range partitions {
		names[i] = t.PartitionName(p.Values)
	}
	return names
}

func (t *Table) defaultPartitionLocation(values []string) storage.Location {
	root := t.directory()
	if root.IsZero() {
		return root
	}
	return root.Join(t.PartitionName(values))
}

func (p Partition) directory() storage.Location {
	dir, _ := parseLocation(p.Storage.Location) // checked by completePartition
	return dir
}

// CheckValues fails unless there is one value for each of the partition keys of t.
func (t *Table) CheckValues(values []string) error {
	if len(values) != len(t.PartitionKeys) || len(values) == 0 {
		return Errorf(ErrInvalid, "%d partition values given for %s, whose keys are %s", len(values), t.Name, t.keyList())
	}
	return nil
}

// lookUp returns the partitions that have exactly these values, in order of name.
func (c *Catalog) lookUp(ctx context.Context, t *Table, values [][]string, missingOK bool) ([]Partition, error) {
	wanted := make(map[string][]string, len(values))
	for _, v := range values {
		if err := t.CheckValues(v); err != nil {
			return nil, err
		}
		if !slices.Contains(v, "") {
			wanted[t.PartitionName(v)] = v
		} else if !missingOK {
			return nil, PartitionNotFound(t.Name, v)
		}
	}
	found, err := Collect(c.store.Partitions(ctx, t, Selection{Names: slices.AppendSeq([]string{}, maps.Keys(wanted))}))
	if err != nil || missingOK || len(found) == len(wanted) {
		return found, err
	}
	for _, name := range t.partitionNames(found) {
		delete(wanted, name)
	}
	return nil, PartitionNotFound(t.Name, wanted[slices.Min(slices.Collect(maps.Keys(wanted)))])
}
