package state_test

import (
	"context"
	"sync"
	"testing"

	"tarn/internal/state"
	"tarn/internal/state/statetest"
)

const addReplica = `INSERT INTO tarn_replicas (id, beats) VALUES (?, 0)`

func countReplicas(ctx context.Context, q state.Querier) (int, error) {
	return state.ScanValue[int](q.QueryRow(ctx, `SELECT count(*) FROM tarn_replicas`))
}

func TestAMirrorShowsEveryChangeAtOnceAndLoadsOnlyThen(t *testing.T) {
	statetest.Each(t, func(t *testing.T, db *state.DB) {
		ctx, loads := t.Context(), 0
		writer := state.NewMirror(db, "replicas", countReplicas)
		reader := state.NewMirror(db, "replicas", func(ctx context.Context, q state.Querier) (int, error) {
			loads++
			return countReplicas(ctx, q)
		})
		for round := range 3 {
			for range 2 {
				if got, err := reader.Get(ctx); got != 4*round || loads != round+1 || err != nil {
					t.Fatalf("round %d: got %d, %v, after %d loads", round, got, err, loads)
				}
			}
			var writers sync.WaitGroup
			for range 4 {
				writers.Go(func() {
					err := writer.Write(ctx, func(tx *state.Tx) error {
						n, err := countReplicas(ctx, tx) // two that read the same count would collide
						if err == nil {
							_, err = tx.Exec(ctx, addReplica, string(rune('a'+n)))
						}
						return err
					})
					if err != nil {
						t.Error(err)
					}
				})
			}
			writers.Wait()
		}
	})
}
