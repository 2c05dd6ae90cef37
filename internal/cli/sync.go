package cli

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/api/rest"
)

const minWatchInterval = 100 * time.Millisecond

// backfill is one run of tarn sync.
type backfill struct {
	*globals

	tables survey
	dryRun bool
}

func newSyncCommand(g *globals) *cobra.Command {
	b := &backfill{globals: g}
	var watch bool
	var interval time.Duration
	cmd := &cobra.Command{
		Use:   "sync [DB[.TABLE]]",
		Short: "Give entries their tables' true columns",
		Long: `Give entries their tables' true columns. Only column lists change, and no file does.

A table that fails does not stop the rest. It is safe to interrupt, and to run again.`,
		Args: takes(0, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("interval") && !watch {
				return usagef("--interval needs --watch")
			}
			if interval < minWatchInterval {
				return usagef("--interval is %s, but must be at least %s", interval, minWatchInterval)
			}
			if b.tables, err = g.newSurvey(args, !b.dryRun); err != nil {
				return err
			}
			if watch {
				return b.watch(cmd, interval)
			}
			return b.once(cmd)
		},
	}
	cmd.Flags().BoolVar(&b.dryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().BoolVar(&watch, "watch", false, "repeat until interrupted")
	cmd.Flags().DurationVar(&interval, "interval", 5*time.Second, "`TIME` between the passes of --watch")
	return cmd
}

func (b *backfill) once(cmd *cobra.Command) error {
	found, err := b.tables.gather(cmd)
	if found == nil {
		return err
	}
	if err = cmp.Or(err, b.print(cmd, found)); err == nil && found.Summary.Failed > 0 {
		return fmt.Errorf("%s could not be synced", count(found.Summary.Failed, "table"))
	}
	return err
}

// watch prints the first pass, and then only what is news. Only a first pass
// that cannot start ends it, since that is likely a mistake in the command.
func (b *backfill) watch(cmd *cobra.Command, interval time.Duration) error {
	var last *findings
	for failure := ""; ; {
		found, err := b.tables.gather(cmd)
		if found == nil && last == nil {
			return err
		}
		if found != nil && (last == nil || found.Summary.Repaired > 0 || found.Complete && found.differsFrom(last)) {
			if err := b.print(cmd, found); err != nil {
				return err
			}
			last = found
		}
		if err == nil {
			failure = ""
		} else if err.Error() != failure && cmd.Context().Err() == nil {
			failure = err.Error()
			fmt.Fprintf(cmd.ErrOrStderr(), "tarn: will try again every %s: %s\n", interval, safeText(failure))
		}
		select {
		case <-time.After(interval):
		case <-cmd.Context().Done():
			return cmd.Context().Err()
		}
	}
}

// differsFrom reports whether what is left to do has changed.
func (f *findings) differsFrom(last *findings) bool {
	outstanding := func(f *findings) []rest.TableReport {
		return slices.DeleteFunc(append([]rest.TableReport{}, f.Tables...), func(r rest.TableReport) bool {
			return r.Error == "" && (r.Repaired || !r.State.NeedsRepair())
		})
	}
	return !reflect.DeepEqual(outstanding(f), outstanding(last))
}

func (b *backfill) print(cmd *cobra.Command, found *findings) error {
	result := struct {
		*findings

		DryRun bool `json:"dryRun"`
	}{found, b.dryRun}
	return b.report(cmd, result, func(p *printer) {
		pending := 0
		for _, r := range found.Tables {
			switch {
			case r.Error != "":
				printReport(p, "failed", r, false)
			case r.Repaired:
				printReport(p, "repaired", r, false)
			case r.State.NeedsRepair() && r.Skipped:
				printReport(p, "skipped", r, false)
			case r.State.NeedsRepair():
				pending++
				printReport(p, "would repair", r, true)
			}
		}
		s := found.Summary
		outcome := fmt.Sprintf("%d repaired", s.Repaired)
		if b.dryRun {
			outcome = fmt.Sprintf("%d would be repaired", pending)
		}
		p.linef("%s: %s, %d already in sync, %d failed.", found.extent(), outcome, s.InSync+s.Lossy, s.Failed)
		if !found.Complete && !b.dryRun {
			p.linef("Every repair so far is kept. Run it again to finish.")
		}
	})
}
