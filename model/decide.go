package model

import (
	"fmt"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/arithmetic"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/internal/model/network"
	"github.com/misstep/misstep/locate"
)

// WithCheck returns the classifier combined with the arithmetic check, or without it, whatever
// its checkpoint says. With it, a step that holds a false equality scores 1, and Result.Reason says why.
// An earlier step is then named only if its score reaches the checkpoint's threshold.
//
// The result shares c's weights: close one of the two.
func (c *Classifier) WithCheck(check bool) *Classifier {
	view := *c
	view.config.UsesCheck = check
	return &view
}

// WithThreshold returns the classifier with an operating point: see locate.AtThreshold.
//
// The result shares c's weights: close one of the two.
func (c *Classifier) WithThreshold(threshold float64) (*Classifier, error) {
	view := *c
	view.config = c.config.WithThreshold(threshold)
	return &view, locate.ValidateThreshold(threshold)
}

func (c *Classifier) decision() checkpoint.Decision {
	if c.config.UsesCheck && c.config.Checked != nil {
		return *c.config.Checked
	}
	return c.config.Decision
}

func (c *Classifier) decide(trace data.Trace, logits network.Logits) locate.Result {
	decision, faults := c.decision(), make([]string, len(trace.Steps))
	result := locate.Result{StepScores: decision.Scores(logits.Alone)}
	if c.config.UsesCheck {
		result.StepScores = decision.Scores(logits.Checked)
		for i, step := range trace.Steps {
			if faults[i] = arithmetic.Check(step); faults[i] != "" {
				result.StepScores[i] = 1
			}
		}
	}
	// A step that is proved wrong gives way only to an earlier one that reaches the threshold.
	proved := slices.ContainsFunc(faults, func(fault string) bool { return fault != "" })
	if result.Mistake = locate.Likeliest(result.StepScores); decision.Binding || proved {
		result.Mistake = locate.AtThreshold(result.StepScores, decision.Threshold)
	}
	if result.Mistake != data.NoMistake && faults[result.Mistake] != "" {
		result.Reason = fmt.Sprintf("%v: %s", result.Mistake, faults[result.Mistake])
	}
	return result
}
