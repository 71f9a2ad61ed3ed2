package network

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"

	"github.com/misstep/misstep/internal/model/encode"
	"github.com/misstep/misstep/internal/native"
)

// inputs is an encode.Batch inside a graph.
type inputs struct {
	tokens, positions, types *node // [rows, length]
	places                   places
	reads, labels, used      *node // [rows, slots]
}

func batchTensors(b encode.Batch) []*tensors.Tensor {
	perToken := func(x []int32) *tensors.Tensor { return tensors.FromFlatDataAndDimensions(x, b.Rows, b.Length) }
	return []*tensors.Tensor{
		perToken(b.Tokens), perToken(b.Positions), perToken(b.Types), perToken(b.Windows), perToken(b.Segments),
		tensors.FromFlatDataAndDimensions(b.Reads, b.Rows, b.Slots),
		tensors.FromFlatDataAndDimensions(b.Labels, b.Rows, b.Slots),
		tensors.FromFlatDataAndDimensions(b.Used, b.Rows, b.Slots),
	}
}

// A program is a graph over a batch and further tensors, compiled once for each shape of batch.
type program struct{ exec *graph.Exec }

func newProgram(build func(in inputs, rest []*node) []*node) (program, error) {
	backend, err := native.XLA()
	if err != nil {
		return program{}, err
	}
	exec, err := graph.NewExec(backend, func(n []*node) []*node {
		return build(inputs{n[0], n[1], n[2], places{n[3], n[4]}, n[5], n[6], n[7]}, n[8:])
	})
	return program{exec}, err
}

// run turns GoMLX's panics into errors.
func (p program) run(batch encode.Batch, rest []*tensors.Tensor) (outputs []*tensors.Tensor, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("XLA: %v", cause)
		}
	}()
	own := batchTensors(batch)
	defer free(own)
	var args []any
	for _, tensor := range slices.Concat(own, rest) {
		args = append(args, tensor)
	}
	return p.exec.MustExec(args...), nil
}

func sortedNames(weights Weights) []string { return slices.Sorted(maps.Keys(weights)) }

func named(names []string, nodes []*node) layers {
	l := layers{}
	for i, name := range names {
		l[name] = nodes[i]
	}
	return l
}

func upload(t Tensor) *tensors.Tensor { return tensors.FromFlatDataAndDimensions(t.Values, t.Shape...) }

func download(t *tensors.Tensor) (Tensor, error) {
	values, err := tensors.CopyFlatData[float32](t)
	return Tensor{Shape: t.Shape().Dimensions, Values: values}, err
}

// free releases XLA's buffers now: Go's collector cannot see their size.
func free(list []*tensors.Tensor) {
	for _, tensor := range list {
		_ = tensor.FinalizeAll()
	}
}
