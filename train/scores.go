package train

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/model"
)

// A scoreCache is a checkpoint's scores.json: the results of one set of weights, by fingerprint.
type scoreCache struct {
	WeightsSHA256 string                   `json:"weights_sha256"`
	Results       map[uint64]locate.Result `json:"results"`
}

func withSuffix(name string, checked bool) string {
	if checked {
		return name + "-checked"
	}
	return name
}

// cachedScores scores the traces that the checkpoint's cache lacks, with the arithmetic check or without.
// It keeps what it has, even when stopped.
func cachedScores(ctx context.Context, dir string, checked bool, traces []data.Trace, log io.Writer) (map[uint64]locate.Result, error) {
	config, err := checkpoint.LoadConfig(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, withSuffix("scores", checked)+".json")
	var cache scoreCache
	content, _ := os.ReadFile(path) // Whatever cannot be read is scored again.
	if json.Unmarshal(content, &cache) != nil || cache.WeightsSHA256 != config.WeightsSHA256() || cache.Results == nil {
		cache = scoreCache{config.WeightsSHA256(), map[uint64]locate.Result{}}
	}
	missing := slices.DeleteFunc(slices.Clone(traces), func(trace data.Trace) bool {
		_, cached := cache.Results[trace.Fingerprint()]
		return cached
	})
	if len(missing) == 0 {
		return cache.Results, nil
	}

	classifier, err := model.Load(dir)
	if err != nil {
		return nil, err
	}
	defer classifier.Close()
	_, scoring := locate.WithProgress(recorder{classifier.WithCheck(checked), cache.Results}, "scoring", log).Locate(ctx, missing)
	if content, err = json.Marshal(cache); err == nil {
		err = renameio.WriteFile(path, content, 0o644)
	}
	return cache.Results, errors.Join(scoring, err)
}

// A recorder keeps each result by its trace's fingerprint.
type recorder struct {
	locator locate.Locator
	results map[uint64]locate.Result
}

func (r recorder) Locate(ctx context.Context, traces []data.Trace) ([]locate.Result, error) {
	results, err := r.locator.Locate(ctx, traces)
	for i, result := range results {
		r.results[traces[i].Fingerprint()] = result
	}
	return results, err
}
