package checkpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/misstep/misstep/internal/model/network"
)

const (
	optimizerFile   = "optimizer.safetensors"
	optimizerFormat = 1
)

// OptimizerState is where an unfinished run stands. It has its own weights,
// the latest, since the checkpoint beside it keeps the best.
type OptimizerState struct {
	FormatVersion int    `json:"format_version"`
	Run           string `json:"run"`
	Compact       bool   `json:"compact,omitempty"`
	// Updates is how many were taken, and so also the place in the data order.
	Updates int `json:"updates"`
	// Validated is the update of the last validation, and BestUpdate that of the best; 0 before any.
	Validated  int     `json:"validated"`
	BestUpdate int     `json:"best_update"`
	BestLoss   float64 `json:"best_loss"`

	Tensors network.Weights `json:"-"`
}

// Save replaces the state in dir atomically.
func (s OptimizerState) Save(dir string) error {
	s.FormatVersion = optimizerFormat
	progress, err := json.Marshal(s)
	if err != nil {
		return err
	}
	content, err := encodeTensors(s.Tensors, map[string]string{"progress": string(progress)})
	if err != nil {
		return err
	}
	return folder(dir).write(map[string][]byte{optimizerFile: content})
}

// LoadOptimizerState returns the zero state where dir has none.
func LoadOptimizerState(dir string) (OptimizerState, error) {
	var state OptimizerState
	content, err := folder(dir).read(optimizerFile)
	if errors.Is(err, os.ErrNotExist) {
		return state, nil
	}
	if err != nil {
		return state, err
	}
	var metadata map[string]string
	if state.Tensors, metadata, err = decodeTensors(content); err == nil {
		err = json.Unmarshal([]byte(metadata["progress"]), &state)
	}
	if err != nil {
		return state, fmt.Errorf("%s is corrupt; delete it to train from the start: %w", folder(dir).path(optimizerFile), err)
	}
	if state.FormatVersion > optimizerFormat {
		return state, fmt.Errorf("a later Misstep wrote %s: upgrade to resume", folder(dir).path(optimizerFile))
	}
	return state, nil
}

// RemoveOptimizerState deletes the state in dir, if there is one.
func RemoveOptimizerState(dir string) error {
	if err := folder(dir).settle(); err != nil {
		return err
	}
	return os.RemoveAll(folder(dir).path(optimizerFile))
}
