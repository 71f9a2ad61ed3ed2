// Package progress shows how far long work has come: as a bar on a terminal, and
// as an occasional line elsewhere.
package progress

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const lineInterval = 15 * time.Second

// A Bar follows one piece of work. Its methods are for one goroutine.
type Bar struct {
	log          io.Writer
	label        string
	first, total int
	started      time.Time
	printed      time.Time
	terminal     *progressbar.ProgressBar
}

// New starts a bar for work of which done out of total is already finished.
func New(log io.Writer, label string, done, total int) *Bar {
	now := time.Now()
	bar := &Bar{log: log, label: label, first: done, total: total, started: now, printed: now}
	if file, ok := log.(*os.File); ok && term.IsTerminal(int(file.Fd())) && total > 0 {
		bar.terminal = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(log), progressbar.OptionSetWidth(12), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	}
	return bar
}

// Set shows the count, the detail and the time left.
func (b *Bar) Set(done int, detail string) {
	left := time.Since(b.started).Seconds() * float64(b.total-done) / float64(max(done-b.first, 1))
	text := fmt.Sprintf("%s %d/%d  %s%s left", b.label, done, b.total, detail, time.Duration(left)*time.Second)
	switch {
	case b.terminal != nil:
		b.terminal.Describe(text)
		_ = b.terminal.Set(done)
	case time.Since(b.printed) >= lineInterval, done == b.total && b.printed != b.started:
		b.printed = time.Now()
		fmt.Fprintln(b.log, text)
	}
}

// Clear takes the bar off its line, so that other text can be printed. Set brings it back.
func (b *Bar) Clear() {
	if b.terminal != nil {
		_ = b.terminal.Clear()
	}
}
