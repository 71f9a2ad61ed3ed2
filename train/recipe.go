// Package train fine-tunes step classifiers, and runs studies of them.
package train

import (
	"errors"
	"fmt"
	"math"

	"github.com/misstep/misstep/internal/model/checkpoint"
)

const (
	warmUpShare = 0.1
	// minUpdates gives a tiny data set a schedule to speak of.
	minUpdates = 10
	// maxBatchRows is about 20 GB with the default base.
	maxBatchRows = 64
)

// A Recipe is every setting that decides the trained weights. Start from RecipeFor.
type Recipe struct {
	// Base is "shipped", a checkpoint, a folder with a pretrained BERT model, or
	// "owner/name[@revision]" on the Hugging Face hub.
	Base string
	// Seed decides the new head, the validation split and the data order.
	Seed uint64
	// Epochs sets the run's length. An epoch draws as many traces as there are, evenly from the tasks.
	Epochs float64
	// MaxUpdates shortens the run to this many updates, if it is not 0.
	MaxUpdates int
	// LearningRate is reached after a tenth of the updates, and then falls linearly.
	LearningRate float64
	// BatchRows is the size of a batch, in rows of one window's length.
	BatchRows int
	// Window is the most tokens read at once. 0 takes the base's, up to 512.
	Window int
	// Validations is how many times the run is validated, evenly spaced.
	Validations int
	// Patience stops the run after this many validations in a row without a gain.
	Patience int

	// Compact trains the compact network, and takes only the word embeddings from a pretrained
	// base. It has no effect where the base is a checkpoint, whose network is kept.
	Compact bool
	// NoPretrained and NoEvidence take those from the compact network, to measure what they add.
	NoPretrained, NoEvidence bool
}

// The size of the compact network.
const compactWidth, compactLayers, compactWindow = 128, 4, 384

// CompactRecipe trains the compact network, which learns from many times more traces a minute than MiniLM.
func CompactRecipe() Recipe {
	recipe := DefaultRecipe()
	recipe.Compact, recipe.LearningRate, recipe.BatchRows = true, 2e-3, 6
	return recipe
}

// DefaultRecipe fine-tunes the whole of MiniLM, on a CPU.
func DefaultRecipe() Recipe {
	return Recipe{Base: checkpoint.DefaultBase, Seed: 1, Epochs: 3, LearningRate: 1e-4, BatchRows: 4, Validations: 4, Patience: 2}
}

func (r Recipe) validate() error {
	switch {
	case !(r.Epochs > 0 && r.Epochs <= 1e6):
		return fmt.Errorf("epochs is %v: want above 0, and up to a million", r.Epochs)
	case !(r.LearningRate > 0) || math.IsInf(r.LearningRate, 0):
		return fmt.Errorf("the learning rate is %v: want a number above 0", r.LearningRate)
	case r.BatchRows < 1 || r.BatchRows > maxBatchRows:
		return fmt.Errorf("a batch has %d rows: want 1 to %d", r.BatchRows, maxBatchRows)
	case (r.NoPretrained || r.NoEvidence) && !r.Compact:
		return errors.New("only the compact network can do without pretrained weights or evidence")
	case r.MaxUpdates < 0:
		return fmt.Errorf("the most updates is %d: want 0 for no limit, or more", r.MaxUpdates)
	case r.Validations < 1 || r.Patience < 1:
		return fmt.Errorf("validations is %d and patience %d: want 1 or more of each", r.Validations, r.Patience)
	}
	return nil
}

func (r Recipe) updates(batchesPerEpoch float64) int {
	updates := max(minUpdates, int(math.Ceil(r.Epochs*batchesPerEpoch)))
	if r.MaxUpdates > 0 {
		return min(updates, r.MaxUpdates)
	}
	return updates
}

// learningRate is for an update counted from 1.
func (r Recipe) learningRate(update, updates int) float64 {
	warmUp := math.Ceil(warmUpShare * float64(updates))
	rising := float64(update) / warmUp
	falling := float64(updates-update+1) / (float64(updates) - warmUp + 1)
	return r.LearningRate * min(rising, falling)
}
