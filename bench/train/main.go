// Command train measures Misstep's training rate against PyTorch's.
//
// Both sides train the same base on the same windows, with the same threads and
// tokens a batch. They take turns, so that a change in the machine's speed meets both.
package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/internal/model/checkpoint"
	"github.com/misstep/misstep/internal/model/encode"
	"github.com/misstep/misstep/internal/model/network"
	"github.com/misstep/misstep/train"
)

var (
	dataPath = flag.String("data", "", "labelled traces")
	python   = flag.String("python", "python3", "a Python with torch and transformers")
	perTask  = flag.Int("traces", 20, "traces of each task in a pass")
	passes   = flag.Int("passes", 3, "timed passes of each side, after one to warm up")
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	recipe := train.DefaultRecipe()
	base, err := checkpoint.LoadBase(context.Background(), recipe.Base, recipe.Seed, os.Stderr)
	if err != nil {
		return err
	}
	all, sample, err := loadWindows(base)
	if err != nil {
		return err
	}
	tokens, steps := 0, 0
	for _, window := range sample {
		tokens, steps = tokens+len(window.Tokens), steps+window.Scored
	}
	budget := recipe.BatchRows * base.Config.Window

	// The trainer gets every window, so that it updates as many embeddings as a real run.
	trainer, err := network.NewTrainer(base.Config.Config, base.Weights, all, float64(steps*budget)/float64(tokens))
	if err != nil {
		return err
	}
	defer trainer.Close()
	peer, err := startPeer(job{base.Config.Base.Model, base.Config.Base.Revision, runtime.NumCPU(), budget, recipe.LearningRate, sample})
	if err != nil {
		return err
	}
	defer peer.stop()

	fmt.Fprintf(os.Stderr, "%d real tokens a pass, %d threads, float32\n", tokens, runtime.NumCPU())
	var ours, theirs float64 // seconds
	for pass := range *passes + 1 {
		our, err := ourPass(trainer, sample, recipe, base.Config.Window)
		if err != nil {
			return err
		}
		their, err := peer.pass()
		if err != nil {
			return err
		}
		label := "warm-up"
		if pass > 0 {
			label, ours, theirs = fmt.Sprint("pass ", pass), ours+our, theirs+their
		}
		fmt.Fprintf(os.Stderr, "%-8s Misstep %.0f, PyTorch %.0f real tokens/s\n", label, float64(tokens)/our, float64(tokens)/their)
	}
	total := float64(*passes * tokens)
	fmt.Fprintf(os.Stderr, "Training: Misstep %.0f, PyTorch %.0f real tokens/s, ratio %.2f\n", total/ours, total/theirs, theirs/ours)
	return jsonrows.Write(os.Stdout, map[string]any{
		"measure": "train_vs_pytorch", "ratio": theirs / ours, "ours": total / ours, "peer": total / theirs, "unit": "real tokens/s",
	})
}

// loadWindows draws the sample evenly from the tasks, as training does.
func loadWindows(base *checkpoint.Checkpoint) (all, sample []encode.Window, err error) {
	traces, err := data.Load(data.NeedLabel, *dataPath)
	if err != nil {
		return nil, nil, err
	}
	encoder, err := encode.New(base.Tokenizer, base.Config.Window, base.Config.Vocabulary)
	if err != nil {
		return nil, nil, err
	}
	defer encoder.Close()
	taken := map[string]int{}
	for _, i := range rand.New(rand.NewPCG(1, 0)).Perm(len(traces)) {
		windows, err := encoder.EncodeLabelled(traces[i])
		if err != nil {
			return nil, nil, err
		}
		all = append(all, windows...)
		if taken[traces[i].Task]++; taken[traces[i].Task] <= *perTask {
			sample = append(sample, windows...)
		}
	}
	return all, sample, nil
}

func ourPass(trainer *network.Trainer, windows []encode.Window, recipe train.Recipe, length int) (seconds float64, err error) {
	started, update := time.Now(), 0
	for rows := range slices.Chunk(encode.Pack(windows, length), recipe.BatchRows) {
		update++
		if _, err := trainer.Update(encode.NewBatch(windows, rows, length), recipe.LearningRate, update); err != nil {
			return 0, err
		}
	}
	return time.Since(started).Seconds(), nil
}
