package locate

import (
	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/evidence"
)

// Evidence is what the classifier is told of a step, beside its words. It holds for any
// task, and is no verdict: right steps change things too. Words are in lower case.
type Evidence struct {
	// Previous compares the step with the one before, and Similar with the most similar
	// step before that. Each is nil where there is no such step.
	Previous *Changes `json:"previous"`
	Similar  *Changes `json:"similar"`
	// FromQuestion lists the step's words that the question has too.
	FromQuestion []string `json:"from_question"`
	// Read is how far through the question the trace has come, from 0 to 1.
	Read float64 `json:"read"`
}

// Changes are the differences of a step from an earlier one.
type Changes struct {
	// Step is the earlier one.
	Step      data.Index `json:"step"`
	New       []string   `json:"new"`
	Dropped   []string   `json:"dropped"`
	Reordered []string   `json:"reordered"`
}

// Explain returns the evidence about each step. It needs no model.
func Explain(trace data.Trace) []Evidence {
	list := func(words []string) []string { return append([]string{}, words...) } // JSON has [] and not null.
	changes := func(c *evidence.Changes) *Changes {
		if c == nil {
			return nil
		}
		return &Changes{data.Index(c.Step), list(c.New), list(c.Dropped), list(c.Reordered)}
	}
	reader := evidence.NewReader(evidence.Split(trace.Input))
	all := make([]Evidence, len(trace.Steps))
	for i, text := range trace.Steps {
		step := reader.Look(text)
		report := reader.Report(step)
		all[i] = Evidence{changes(report.Previous), changes(report.Similar), list(report.FromQuestion), report.Read}
		reader.Take(step)
	}
	return all
}
