// Package network is the step classifier as GoMLX graphs: a BERT backbone, full or
// compact, a head that scores steps, and the update that trains both.
package network

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/misstep/misstep/internal/evidence"
)

// A Tensor is float32 values in row-major order.
type Tensor struct {
	Shape  []int
	Values []float32
}

// Weights are named as transformers names a BertModel's, with the head beside them.
type Weights map[string]Tensor

// Config is the part of a transformers config.json that describes the backbone.
type Config struct {
	ModelType    string  `json:"model_type"`
	Vocabulary   int     `json:"vocab_size"`
	Hidden       int     `json:"hidden_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Intermediate int     `json:"intermediate_size"`
	Positions    int     `json:"max_position_embeddings"`
	TokenTypes   int     `json:"type_vocab_size"`
	Activation   string  `json:"hidden_act"`
	NormEpsilon  float64 `json:"layer_norm_eps"`
	PositionKind string  `json:"position_embedding_type,omitempty"`

	// Compact is Misstep's own variant, which compact.go describes.
	Compact bool `json:"compact,omitempty"`
}

const maxLayers = 256

// Validate refuses a backbone that the graphs would compute wrongly.
func (c Config) Validate() error {
	switch {
	case c.ModelType != "bert":
		return fmt.Errorf("model_type %q is not supported: want bert", c.ModelType)
	case c.Activation != "gelu":
		return fmt.Errorf("hidden_act %q is not supported: want gelu", c.Activation)
	case c.PositionKind != "" && c.PositionKind != "absolute":
		return fmt.Errorf("position_embedding_type %q is not supported: want absolute", c.PositionKind)
	case min(c.Vocabulary, c.Hidden, c.Layers, c.Heads, c.Intermediate, c.Positions) < 1,
		c.Layers > maxLayers, c.TokenTypes < 2, c.NormEpsilon <= 0, c.Hidden%c.Heads != 0, c.Compact && c.Heads != len(gazes):
		return fmt.Errorf("the sizes do not describe a BERT model: %+v", c)
	}
	return nil
}

// Outputs is how many logits a step gets. The first is the log-odds that it is the first
// mistake. A second is the same, given that the arithmetic check finds no fault in it.
func (c Config) Outputs() int {
	if c.Compact {
		return 2
	}
	return 1
}

func (c Config) shapes() map[string][]int {
	shapes := c.bertShapes()
	shapes[head+".weight"], shapes[head+".bias"] = []int{c.Outputs(), c.Hidden}, []int{c.Outputs()}
	if c.Compact {
		shapes[evidenceLayer+".weight"], shapes[evidenceLayer+".bias"] = []int{c.Hidden, evidence.Width}, []int{c.Hidden}
	}
	return shapes
}

// Select returns the weights that the network reads, or says which is missing or misshapen.
func (c Config) Select(stored Weights) (Weights, error) {
	shapes := c.shapes()
	weights := Weights{}
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		tensor, ok := stored[name]
		if !ok {
			return nil, fmt.Errorf("there is no float32 tensor %s", name)
		}
		if !slices.Equal(tensor.Shape, shapes[name]) {
			return nil, fmt.Errorf("tensor %s has shape %v, want %v", name, tensor.Shape, shapes[name])
		}
		weights[name] = tensor
	}
	return weights, nil
}

// NewHead returns an untrained head. Its bias starts near the share of steps
// that are first mistakes, about one in eight, so the first updates need not learn that.
func (c Config) NewHead(seed uint64) Weights {
	random := rand.New(rand.NewPCG(seed, 0))
	values := make([]float32, c.Hidden)
	for i := range values {
		values[i] = float32(0.02 * random.NormFloat64())
	}
	return Weights{
		head + ".weight": {Shape: []int{1, c.Hidden}, Values: values},
		head + ".bias":   {Shape: []int{1}, Values: []float32{-2}},
	}
}
