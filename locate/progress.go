package locate

import (
	"context"
	"io"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/progress"
)

// progressChunk is enough traces to pack well, and few enough to report often.
const progressChunk = 32

// WithProgress wraps a locator so that long calls show their progress on log.
func WithProgress(locator Locator, label string, log io.Writer) Locator {
	return withProgress{locator, label, log}
}

type withProgress struct {
	locator Locator
	label   string
	log     io.Writer
}

func (w withProgress) Locate(ctx context.Context, traces []data.Trace) ([]Result, error) {
	bar := progress.New(w.log, w.label, 0, len(traces))
	defer bar.Clear()
	results := make([]Result, 0, len(traces))
	for chunk := range slices.Chunk(traces, progressChunk) {
		some, err := w.locator.Locate(ctx, chunk)
		if err != nil {
			return nil, err
		}
		results = append(results, some...)
		bar.Set(len(results), "")
	}
	return results, nil
}
