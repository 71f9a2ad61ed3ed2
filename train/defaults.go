package train

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/misstep/misstep/internal/model/checkpoint"
)

// fineTuningRate is the part of CompactRecipe's learning rate that suits a compact network that is already trained.
const fineTuningRate = 0.25

// RecipeFor returns the recipe that suits a run in dir. The base may be empty, for no preference.
//
// A run fine-tunes the whole of a pretrained model where the base is one, or a checkpoint of
// one, or where dir already holds such a run. Any other trains the compact network.
func RecipeFor(base, dir string) Recipe {
	recipe := CompactRecipe()
	switch {
	case base != "" && checkpoint.IsCompact(base):
		recipe.LearningRate *= fineTuningRate
	case base != "" || holdsFullNetwork(dir):
		recipe = DefaultRecipe()
	}
	recipe.Base = cmp.Or(base, recipe.Base)
	return recipe
}

// holdsFullNetwork also looks in the folds of a study.
func holdsFullNetwork(dir string) bool {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return false
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), foldPrefix) {
			return holdsFullNetwork(filepath.Join(dir, entry.Name()))
		}
	}
	if config, err := checkpoint.LoadConfig(dir); err == nil {
		return !config.Compact
	}
	state, err := checkpoint.LoadOptimizerState(dir)
	return err == nil && state.Tensors != nil && !state.Compact
}
