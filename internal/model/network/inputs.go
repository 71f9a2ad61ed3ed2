package network

import (
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/misstep/misstep/internal/evidence"
	"github.com/misstep/misstep/internal/model/encode"
)

// inputs is an encode.Batch inside a graph.
type inputs struct {
	tokens, positions, types *node // [rows, length]
	places                   places
	reads, labels, used      *node // [rows, slots]

	// For the compact network alone.
	offsets, branches, owners, blamed *node // [rows, length]
	uncaught, boosts                  *node // [rows, slots]
	flags                             *node // [rows×length, evidence.Width]
}

func batchTensors(b encode.Batch, compact bool) []*tensors.Tensor {
	perToken := func(x []int32) *tensors.Tensor { return tensors.FromFlatDataAndDimensions(x, b.Rows, b.Length) }
	perSlot := func(x []float32) *tensors.Tensor { return tensors.FromFlatDataAndDimensions(x, b.Rows, b.Slots) }
	all := []*tensors.Tensor{
		perToken(b.Tokens), perToken(b.Positions), perToken(b.Types), perToken(b.Windows), perToken(b.Segments),
		tensors.FromFlatDataAndDimensions(b.Reads, b.Rows, b.Slots), perSlot(b.Labels), perSlot(b.Used),
	}
	if !compact {
		return all
	}
	flags := make([]float32, len(b.Flags)*evidence.Width)
	for token, raised := range b.Flags {
		for flag := range raised.All() {
			flags[token*evidence.Width+flag] = 1
		}
	}
	return append(all, perToken(b.Offsets), perToken(b.Branches), perToken(b.Owners),
		tensors.FromFlatDataAndDimensions(b.Blamed, b.Rows, b.Length), perSlot(b.Uncaught), perSlot(b.Boosts),
		tensors.FromFlatDataAndDimensions(flags, len(b.Flags), evidence.Width))
}

// takeInputs undoes batchTensors, and returns the nodes that follow.
func takeInputs(nodes []*node, compact bool) (in inputs, rest []*node) {
	fields := []**node{&in.tokens, &in.positions, &in.types, &in.places.windows, &in.places.segments, &in.reads, &in.labels, &in.used}
	if compact {
		fields = append(fields, &in.offsets, &in.branches, &in.owners, &in.blamed, &in.uncaught, &in.boosts, &in.flags)
	}
	for i, field := range fields {
		*field = nodes[i]
	}
	return in, nodes[len(fields):]
}
