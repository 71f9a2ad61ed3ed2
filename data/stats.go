package data

import (
	"slices"
	"unicode/utf8"
)

// Stats describe one task's labelled traces. Characters count the question and the steps.
type Stats struct {
	Task             string  `json:"task"`
	Traces           int     `json:"traces"`
	Dev              int     `json:"dev"`
	Test             int     `json:"test"`
	Clean            int     `json:"clean"`
	MeanSteps        float64 `json:"mean_steps"`
	MostSteps        int     `json:"most_steps"`
	MedianCharacters int     `json:"median_characters"`
	MostCharacters   int     `json:"most_characters"`
}

// Describe returns the stats of each task.
func Describe(traces []Trace) []Stats {
	var all []Stats
	byTask := ByTask(traces)
	for _, task := range Tasks(traces) {
		stats := Stats{Task: task, Traces: len(byTask[task])}
		var lengths []int
		steps := 0
		for _, trace := range byTask[task] {
			if trace.Part() == Dev {
				stats.Dev++
			}
			if trace.Mistake == NoMistake {
				stats.Clean++
			}
			steps, stats.MostSteps = steps+len(trace.Steps), max(stats.MostSteps, len(trace.Steps))
			length := utf8.RuneCountInString(trace.Input)
			for _, step := range trace.Steps {
				length += utf8.RuneCountInString(step)
			}
			lengths = append(lengths, length)
		}
		slices.Sort(lengths)
		stats.Test, stats.MeanSteps = stats.Traces-stats.Dev, float64(steps)/float64(stats.Traces)
		stats.MedianCharacters, stats.MostCharacters = lengths[len(lengths)/2], slices.Max(lengths)
		all = append(all, stats)
	}
	return all
}
