package network

import (
	"fmt"

	"github.com/gomlx/gomlx/pkg/core/graph"
)

const (
	wordEmbeddings = "embeddings.word_embeddings.weight"
	head           = "step_head"
)

// bert returns the last layer's states of the tokens at in.reads, [rows×slots, hidden].
func (c Config) bert(l layers, in inputs) *node {
	x := l.add(
		l.embed(wordEmbeddings, in.tokens),
		l.embed("embeddings.token_type_embeddings.weight", in.types),
		l.embed("embeddings.position_embeddings.weight", in.positions))
	x = l.norm("embeddings.LayerNorm", x, c.NormEpsilon)

	attend := l.attention(l.mask(in.places, in.places), c.Heads)
	for layer := range c.Layers - 1 {
		x = c.bertLayer(l, layer, x, x, attend)
	}
	// Nothing reads the other tokens' last states, so there they are only keys and values.
	return c.bertLayer(l, c.Layers-1, l.pick(x, in.reads), x, l.attention(l.mask(in.places.at(in.reads), in.places), c.Heads))
}

func (c Config) bertLayer(l layers, layer int, x, context *node, attend attender) *node {
	name := bertLayerName(layer)
	attended := attend(
		l.linear(name+"attention.self.query", x),
		l.linear(name+"attention.self.key", context),
		l.linear(name+"attention.self.value", context))
	x = l.norm(name+"attention.output.LayerNorm", l.add(x, l.linear(name+"attention.output.dense", attended)), c.NormEpsilon)
	expanded := l.gelu(l.linear(name+"intermediate.dense", x))
	return l.norm(name+"output.LayerNorm", l.add(x, l.linear(name+"output.dense", expanded)), c.NormEpsilon)
}

// stepLogits returns each slot's logits, [rows×slots, outputs].
func (c Config) stepLogits(l layers, in inputs) *node {
	if c.Compact {
		return graph.Reshape(graph.Log(stepOdds(c.tokenOdds(l, in), in)), -1, c.Outputs())
	}
	return l.linear(head, c.bert(l, in))
}

func bertLayerName(layer int) string { return fmt.Sprintf("encoder.layer.%d.", layer) }

func (c Config) bertShapes() map[string][]int {
	shapes := map[string][]int{
		wordEmbeddings:                            {c.Vocabulary, c.Hidden},
		"embeddings.position_embeddings.weight":   {c.Positions, c.Hidden},
		"embeddings.token_type_embeddings.weight": {c.TokenTypes, c.Hidden},
	}
	withBias := func(name string, shape ...int) { shapes[name+".weight"], shapes[name+".bias"] = shape, shape[:1] }
	withBias("embeddings.LayerNorm", c.Hidden)
	for layer := range c.Layers {
		name := bertLayerName(layer)
		for _, projection := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			withBias(name+"attention."+projection, c.Hidden, c.Hidden)
		}
		withBias(name+"attention.output.LayerNorm", c.Hidden)
		withBias(name+"intermediate.dense", c.Intermediate, c.Hidden)
		withBias(name+"output.dense", c.Hidden, c.Intermediate)
		withBias(name+"output.LayerNorm", c.Hidden)
	}
	return shapes
}
