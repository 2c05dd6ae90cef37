package state_test

import (
	"testing"

	"tarn/internal/state"
	"tarn/internal/state/statetest"
)

func TestAGlanceAtPostgresTellsOfEveryCommit(t *testing.T) {
	d := statetest.OwnPostgres(t) // since a commit in any of a server's databases counts
	ctx, db, other := t.Context(), d.Open(t), d.Open(t)
	glance := func() state.Epoch { return db.Epoch(state.WithGlance(ctx)) }
	settled := func() state.Epoch {
		for range 100 { // autovacuum commits too
			if now := glance(); glance().Is(now) {
				return now
			}
		}
		t.Fatal("no two glances at a quiet database agree")
		return 0
	}

	var before state.Epoch
	err := other.Write(ctx, func(tx *state.Tx) error {
		if _, err := tx.Exec(ctx, addReplica, "began first"); err != nil {
			return err
		}
		before = settled()
		_, err := other.Exec(ctx, addReplica, "committed first")
		if glance().Is(before) {
			t.Error("a commit went unnoticed")
		}
		before = settled()
		return err
	})
	if err != nil || glance().Is(before) {
		t.Errorf("the late commit of an early transaction went unnoticed, or failed: %v", err)
	}

	before = settled()
	_, err = d.Admin(t).ExecContext(ctx,
		`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'tarn'`)
	if err != nil {
		t.Fatal(err)
	}
	waitUntilGone(t, d)
	if settled().Is(before) {
		t.Error("an epoch outlived its connections, as it must not, in case they ended in a crash")
	}

	before = settled()
	call := state.WithGlance(ctx)
	if db.Epoch(call); db.Epoch(call).Is(before) {
		t.Error("a call that looked again was given its first look")
	}
	held, release, err := db.Hold(state.WithGlance(ctx), "a")
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	if db.Epoch(held).IsKnown() {
		t.Error("a glance counts under a lock")
	}
}

func waitUntilGone(t *testing.T, d *statetest.Database) {
	for admin, left := d.Admin(t), 1; left > 0; {
		row := admin.QueryRowContext(t.Context(), `SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tarn'`)
		if err := row.Scan(&left); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAGlanceShowsEachMirrorAsItIsWhenTheCallLooks(t *testing.T) {
	statetest.EachShared(t, func(t *testing.T, d *statetest.Database) {
		ctx := t.Context()
		reader := state.NewMirror(d.Open(t), "replicas", countReplicas)
		writer := state.NewMirror(d.Open(t), "replicas", countReplicas)
		for want, id := range []string{"a", "b", "c"} {
			if got, err := reader.Get(state.WithGlance(ctx)); got != want || err != nil {
				t.Fatalf("got %d, %v; want %d", got, err, want)
			}
			if err := writer.Write(ctx, func(tx *state.Tx) error {
				_, err := tx.Exec(ctx, addReplica, id)
				return err
			}); err != nil {
				t.Fatal(err)
			}
		}
	})
}
