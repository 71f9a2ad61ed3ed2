package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/model"
)

// A Calibration sets a checkpoint's threshold from labelled traces, with no training.
type Calibration struct {
	// Checkpoint is a folder, or empty for the shipped model.
	Checkpoint string
	// FalseAlarms is the share of clean traces in which a mistake may be named.
	FalseAlarms float64
	// Dir receives a copy of the checkpoint that decides at the threshold.
	Dir string
	// Log receives progress, if it is not nil.
	Log io.Writer
}

// An OperatingPoint is a threshold, and how the traces that set it fare there.
type OperatingPoint struct {
	Threshold   float64 `json:"threshold"`
	Clean       int     `json:"clean"`
	FalseAlarms int     `json:"false_alarms"`
	Wrong       int     `json:"wrong"`
	// Flagged counts the wrong traces in which a mistake is named, and Located those where it is the first.
	Flagged int `json:"flagged"`
	Located int `json:"located"`
	// LeftOut counts the traces that the checkpoint was trained on.
	LeftOut int `json:"left_out"`
}

// Run picks the lowest threshold at which a new clean trace, like the given ones, raises an alarm with
// at most the chosen probability. No threshold silences the arithmetic check, so its alarms can exceed that.
func (c Calibration) Run(ctx context.Context, traces []data.Trace) (OperatingPoint, error) {
	if !(c.FalseAlarms > 0 && c.FalseAlarms < 1) {
		return OperatingPoint{}, fmt.Errorf("the false-alarm rate is %v: want a share between 0 and 1, such as 0.05", c.FalseAlarms)
	}
	if err := data.ValidateLabelled(traces); err != nil {
		return OperatingPoint{}, err
	}
	stored, classifier, err := c.open()
	if err != nil {
		return OperatingPoint{}, err
	}
	defer classifier.Close()
	unseen := slices.DeleteFunc(slices.Clone(traces), classifier.TrainedOn)
	clean := len(slices.DeleteFunc(slices.Clone(unseen), func(trace data.Trace) bool { return trace.Mistake != data.NoMistake }))
	// A new trace is as likely to take any rank among these, which is why there is one more.
	allowed := int(c.FalseAlarms*float64(clean+1)+1e-9) - 1
	if allowed < 0 {
		return OperatingPoint{}, fmt.Errorf("a false-alarm rate of %v needs at least %.0f clean traces that the model was not trained on, and there are %d",
			c.FalseAlarms, math.Ceil(1/c.FalseAlarms-1-1e-9), clean)
	}
	results, err := locate.WithProgress(classifier, "scoring", cmp.Or(c.Log, io.Discard)).Locate(ctx, unseen)
	if err != nil {
		return OperatingPoint{}, err
	}
	point := operatingPoint(unseen, results, allowed)
	point.LeftOut = len(traces) - len(unseen)
	stored.Config = stored.Config.WithThreshold(point.Threshold)
	return point, stored.Save(c.Dir)
}

func (c Calibration) open() (stored *checkpoint.Checkpoint, classifier *model.Classifier, err error) {
	if c.Checkpoint == "" {
		stored, err = checkpoint.Shipped()
	} else {
		stored, err = checkpoint.Load(c.Checkpoint)
	}
	if err != nil {
		return nil, nil, err
	}
	there, err := checkpoint.LoadConfig(c.Dir)
	if !errors.Is(err, checkpoint.ErrMissing) && there.WeightsSHA256() != stored.Config.WeightsSHA256() {
		return nil, nil, fmt.Errorf("%s holds another model: choose another folder", c.Dir)
	}
	if c.Checkpoint == "" {
		classifier, err = model.Shipped()
	} else {
		classifier, err = model.Load(c.Checkpoint)
	}
	return stored, classifier, err
}

// scoreNoise is above what batching can change in a score, so the trace that sets the threshold stays below it.
const scoreNoise = 1e-4

// operatingPoint sets the threshold just above the peak score of all but the allowed number of clean traces.
func operatingPoint(traces []data.Trace, results []locate.Result, allowed int) OperatingPoint {
	var peaks []float64
	for i, trace := range traces {
		if trace.Mistake == data.NoMistake {
			peaks = append(peaks, slices.Max(results[i].StepScores))
		}
	}
	slices.Sort(peaks)
	peak := peaks[len(peaks)-1-allowed]
	point := OperatingPoint{Threshold: min(1, peak+scoreNoise*max(scoreNoise, min(peak, 1-peak))), Clean: len(peaks), Wrong: len(traces) - len(peaks)}
	for i, trace := range traces {
		switch named := locate.AtThreshold(results[i].StepScores, point.Threshold); {
		case named == data.NoMistake:
		case trace.Mistake == data.NoMistake:
			point.FalseAlarms++
		case named == trace.Mistake:
			point.Flagged, point.Located = point.Flagged+1, point.Located+1
		default:
			point.Flagged++
		}
	}
	return point
}
