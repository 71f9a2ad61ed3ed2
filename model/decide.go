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

// overrulingScore is the least at which a suspected mistake is named before a proved one.
const overrulingScore = 0.8

// WithCheck returns the classifier combined with the arithmetic check, or without it, whatever
// its checkpoint says. With it, a step that holds a false equality scores 1, and Result.Reason says why.
// An earlier step is then named only if its score reaches 0.8 and the checkpoint's threshold.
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
	switch proved := slices.ContainsFunc(faults, func(fault string) bool { return fault != "" }); {
	case decision.Binding:
		result.Mistake = locate.AtThreshold(result.StepScores, decision.Threshold)
	case proved:
		result.Mistake = locate.AtThreshold(result.StepScores, max(decision.Threshold, overrulingScore))
	default:
		result.Mistake = locate.Likeliest(result.StepScores)
	}
	if result.Mistake != data.NoMistake && faults[result.Mistake] != "" {
		result.Reason = fmt.Sprintf("%v: %s", result.Mistake, faults[result.Mistake])
	}
	return result
}
