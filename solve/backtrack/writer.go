package backtrack

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/llm"
)

// A writer gets the steps of one question from a generator, one a call.
type writer struct {
	generator llm.Generator
	settings  Settings
	question  string

	prefillInPrompt, cutOff bool
}

// finish continues at temperature 0, until an answer, silence or the step limit.
func (w *writer) finish(ctx context.Context, steps []string) (Solution, error) {
	for len(steps) < w.settings.MaxSteps && !slices.ContainsFunc(steps, data.StatesAnswer) {
		reply, err := w.step(ctx, steps, llm.Request{})
		if err != nil {
			return Solution{}, err
		}
		if reply.Text == "" {
			break
		}
		steps = append(steps, reply.Text)
	}
	return Solution{Steps: steps, Answer: data.FindAnswer(steps)}, nil
}

// resample returns the likeliest sample that differs from the original, or the
// first where the generator gives no log-probabilities. It returns "" if none differs.
func (w *writer) resample(ctx context.Context, steps []string, original string) (string, error) {
	seeds := rand.New(rand.NewPCG(w.settings.Seed, data.Trace{Input: w.question}.Fingerprint()))
	var best llm.Reply
	for range w.settings.Samples {
		reply, err := w.step(ctx, steps, llm.Request{Temperature: 1, Seed: int64(seeds.Int32()), LogProb: true})
		if err != nil {
			return "", err
		}
		if reply.Text == "" || slices.Equal(strings.Fields(reply.Text), strings.Fields(original)) {
			continue
		}
		if best.Text == "" || (reply.LogProb != nil && best.LogProb != nil && *reply.LogProb > *best.LogProb) {
			best = reply
		}
	}
	return best.Text, nil
}

// step returns the next line, or an empty reply if the generator has no more to say.
func (w *writer) step(ctx context.Context, steps []string, request llm.Request) (reply llm.Reply, err error) {
	request.System, request.Prompt = w.settings.Instructions, w.question
	request.Stop, request.MaxTokens = "\n", w.settings.MaxStepTokens
	for _, step := range steps {
		request.Prefill += step + "\n"
	}
	// A blank line between steps looks like the end of the text. Writing it for the generator tells them apart.
	for range 2 {
		if reply, err = w.generator.Generate(ctx, request); err != nil {
			return reply, err
		}
		w.prefillInPrompt, w.cutOff = w.prefillInPrompt || reply.PrefillInPrompt, w.cutOff || reply.CutOff
		if reply.Text = strings.TrimSpace(reply.Text); reply.Text != "" {
			break
		}
		request.Prefill += "\n"
	}
	return reply, nil
}
