// Package model scores the steps of traces with a trained checkpoint.
package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/internal/model/encode"
	"github.com/misstep/misstep/internal/model/network"
	"github.com/misstep/misstep/locate"
)

// A Classifier is a loaded checkpoint. It is a locate.Locator, and safe for concurrent use.
//
// A step's score depends on the question and the steps up to it, and on nothing else.
type Classifier struct {
	config    checkpoint.Config
	trainedOn map[uint64]bool
	encoder   *encode.Encoder
	scorer    *network.Scorer
}

// Load opens the checkpoint in dir. Close the classifier when done.
func Load(dir string) (*Classifier, error) {
	stored, err := checkpoint.Load(dir)
	if err != nil {
		return nil, err
	}
	return newClassifier(stored, dir)
}

// Shipped opens the model that is embedded in the program. It uses the arithmetic check. Close it when done.
func Shipped() (*Classifier, error) {
	stored, err := checkpoint.Shipped()
	if err != nil {
		return nil, err
	}
	return newClassifier(stored, checkpoint.ShippedName)
}

func newClassifier(stored *checkpoint.Checkpoint, dir string) (*Classifier, error) {
	config := stored.Config
	encoder, err := encode.New(stored.Tokenizer, config.Encoding())
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", dir, err)
	}
	scorer, err := network.NewScorer(config.Config, stored.Weights, config.Window)
	if err != nil {
		encoder.Close()
		return nil, err
	}
	return &Classifier{config: config, trainedOn: stored.TrainedOn, encoder: encoder, scorer: scorer}, nil
}

// Locate scores every step, and names the likeliest first mistake. A checkpoint
// with a calibrated threshold decides as locate.AtThreshold does.
func (c *Classifier) Locate(ctx context.Context, traces []data.Trace) ([]locate.Result, error) {
	results := make([]locate.Result, 0, len(traces))
	// Windows repeat the question, and can be far larger than the text. Only a pool of them is held at once.
	var pool [][]encode.Window
	pooled := 0
	for i, trace := range traces {
		windows, err := c.encode(trace)
		if err != nil {
			return nil, fmt.Errorf("trace %d of %d: %w", i+1, len(traces), err)
		}
		pool, pooled = append(pool, windows), pooled+len(windows)
		if pooled >= encode.PackingPool || i == len(traces)-1 {
			scored, err := c.score(ctx, traces[len(results):i+1], pool)
			if err != nil {
				return nil, err
			}
			results, pool, pooled = append(results, scored...), nil, 0
		}
	}
	return results, nil
}

func (c *Classifier) encode(trace data.Trace) ([]encode.Window, error) {
	trace.Labelled = false // A bad label is no concern here.
	if err := trace.Validate(); err != nil {
		return nil, err
	}
	return c.encoder.Encode(trace.Input, trace.Steps)
}

func (c *Classifier) score(ctx context.Context, traces []data.Trace, windows [][]encode.Window) ([]locate.Result, error) {
	logits, err := c.scorer.Logits(ctx, windows)
	if err != nil {
		return nil, err
	}
	results := make([]locate.Result, len(traces))
	for i, trace := range traces {
		results[i] = c.decide(trace, logits[i])
		if slices.ContainsFunc(results[i].StepScores, math.IsNaN) {
			return nil, errors.New("the checkpoint's weights give a NaN score")
		}
		results[i].Truncated = slices.ContainsFunc(windows[i], func(w encode.Window) bool { return w.Truncated })
		results[i].TrainedOn = c.TrainedOn(trace)
	}
	return results, nil
}

// TrainedOn reports whether the trace was among the checkpoint's training or validation traces.
func (c *Classifier) TrainedOn(trace data.Trace) bool { return c.trainedOn[trace.Fingerprint()] }

// Info describes the checkpoint.
func (c *Classifier) Info() locate.ModelInfo {
	return locate.ModelInfo{
		FormatVersion: c.config.FormatVersion,
		BaseModel:     c.config.Base.Model,
		BaseRevision:  c.config.Base.Revision,
		WeightsSHA256: c.config.WeightsSHA256(),
		Window:        c.config.Window,
		Threshold:     c.decision().Threshold,
		Binding:       c.decision().Binding,
		UsesCheck:     c.config.UsesCheck,
		Tasks:         c.config.Training.TaskNames(),
		HeldOut:       c.config.Training.HeldOut,
	}
}

// Close frees the weights and the tokenizer. No call may be under way.
func (c *Classifier) Close() error {
	c.scorer.Close()
	c.encoder.Close()
	return nil
}
