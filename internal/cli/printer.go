package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/width"
)

// maxPadding keeps one long value from widening every row of its column.
const maxPadding = 80

// printer writes a command's output. Names and values come from other people's
// files, so it lets none of them send control codes to a terminal.
type printer struct {
	out      *bufio.Writer
	terminal bool
	err      error // the first failure to write
}

func newPrinter(out io.Writer) *printer {
	return &printer{out: bufio.NewWriter(out), terminal: isTerminal(out)}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// linef prints a line for people.
func (p *printer) linef(format string, args ...any) {
	_, p.err = p.out.WriteString(safeText(fmt.Sprintf(format, args...)) + "\n")
}

// data prints CSV or JSON, which only a terminal gets in escaped form.
func (p *printer) data(text string) {
	if p.terminal {
		text = safeText(text)
	}
	_, p.err = p.out.WriteString(text)
}

// columns prints rows of cells, aligned.
func (p *printer) columns(rows [][]string) {
	widths := columnWidths(rows)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = pad(cell, widths[i], false)
		}
		p.linef("%s", strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}

func (p *printer) flush() error { return p.out.Flush() }

// columnWidths measures rows that are all as long as the first.
func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], min(displayWidth(safeCell(cell)), maxPadding))
		}
	}
	return widths
}

func pad(cell string, columns int, alignRight bool) string {
	cell = safeCell(cell)
	padding := strings.Repeat(" ", max(0, columns-displayWidth(cell)))
	if alignRight {
		return padding + cell
	}
	return cell + padding
}

// displayWidth counts the columns that text takes on a terminal.
func displayWidth(text string) int {
	columns := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r < unicode.MaxASCII:
			columns++
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}

var cellEscapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`)

// safeCell is safeText for text that must stay on one line.
func safeCell(text string) string { return safeText(cellEscapes.Replace(text)) }

// safeText spells control characters, but for line feeds and tabs, as JSON does.
func safeText(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// count returns "1 row" or "2 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// confirm asks a question, and reports whether the answer was yes.
func confirm(cmd *cobra.Command, question string) bool {
	fmt.Fprintf(cmd.ErrOrStderr(), "%s [y/N] ", safeText(question))
	answers := make(chan string, 1)
	go func() { // a read from a terminal does not end with the context
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n') // no answer is a no
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		return answer == "y" || answer == "yes"
	case <-cmd.Context().Done():
		return false
	}
}
