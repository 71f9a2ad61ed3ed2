// Package backtrack has a generator rewrite its trace from the first mistake
// that a locator finds (Tyen et al., arXiv 2311.08516).
package backtrack

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/llm"
	"github.com/misstep/misstep/locate"
)

//go:embed instructions.txt
var defaultInstructions string

// Settings shape the generator's calls. Start from DefaultSettings.
type Settings struct {
	// Instructions must ask for one step a line, and an ending with "the answer is".
	Instructions string
	// Samples is how many times the located step is sampled.
	Samples int
	// MaxSteps ends a trace that never gives an answer, and MaxStepTokens a step that never ends.
	MaxSteps, MaxStepTokens int
	Seed                    uint64
}

// DefaultSettings follow the paper, where it says.
func DefaultSettings() Settings {
	return Settings{Instructions: defaultInstructions, Samples: 8, MaxSteps: 32, MaxStepTokens: 512, Seed: 1}
}

// Outcome says what backtracking did to a trace.
type Outcome string

const (
	// NoMistake means that the locator found none, and the trace stands.
	NoMistake Outcome = "no_mistake"
	// Replaced means that the located step, and all after it, were written anew.
	Replaced Outcome = "replaced"
	// Unchanged means that no sample differed from the located step, and the trace stands.
	Unchanged Outcome = "unchanged"
	// Empty means that the generator wrote nothing.
	Empty Outcome = "empty"
)

// A Solution is a trace's steps, and the answer that they give, if any.
type Solution struct {
	Steps  []string `json:"steps"`
	Answer string   `json:"answer"`
}

// A Result is one question, before and after backtracking.
type Result struct {
	Original Solution `json:"original"`
	// Located is the verdict on Original.
	Located locate.Result `json:"located"`
	Outcome Outcome       `json:"outcome"`
	Final   Solution      `json:"final"`
	// PrefillInPrompt says that earlier steps went in the prompt, for want of prefill.
	PrefillInPrompt bool `json:"prefill_in_prompt"`
	// CutOff says that a reply ran out of tokens, so that a step may be incomplete.
	CutOff bool `json:"cut_off"`
}

// Solve answers a question, and backtracks once.
func Solve(ctx context.Context, generator llm.Generator, locator locate.Locator, question string, settings Settings) (Result, error) {
	if min(settings.Samples, settings.MaxSteps, settings.MaxStepTokens) < 1 || settings.MaxSteps > data.MaxSteps {
		return Result{}, fmt.Errorf("samples, steps and tokens a step must each be 1 or more, and steps at most %d", data.MaxSteps)
	}
	w := &writer{generator: generator, settings: settings, question: question}
	result, err := solve(ctx, w, locator)
	if err != nil {
		return Result{}, err
	}
	result.PrefillInPrompt, result.CutOff = w.prefillInPrompt, w.cutOff
	return result, nil
}

func solve(ctx context.Context, w *writer, locator locate.Locator) (Result, error) {
	original, err := w.finish(ctx, []string{})
	result := Result{Original: original, Final: original, Outcome: Empty, Located: locate.Result{Mistake: data.NoMistake}}
	if err != nil || len(original.Steps) == 0 {
		return result, err
	}

	located, err := locator.Locate(ctx, []data.Trace{{Input: w.question, Steps: original.Steps}})
	if err != nil {
		return result, err
	}
	result.Located, result.Outcome = located[0], NoMistake
	mistake := result.Located.Mistake
	if mistake == data.NoMistake {
		return result, nil
	}
	if mistake < 0 || int(mistake) >= len(original.Steps) {
		return result, fmt.Errorf("the locator named %s of a trace with %d", mistake, len(original.Steps))
	}

	kept := original.Steps[:mistake]
	replacement, err := w.resample(ctx, kept, original.Steps[mistake])
	if result.Outcome = Unchanged; err != nil || replacement == "" {
		return result, err
	}
	result.Outcome = Replaced
	result.Final, err = w.finish(ctx, append(slices.Clone(kept), replacement))
	return result, err
}
