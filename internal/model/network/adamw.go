package network

import (
	"math"
	"slices"

	"github.com/gomlx/gomlx/pkg/core/graph"
	"github.com/gomlx/gomlx/pkg/core/tensors"
)

// The usual settings for fine-tuning BERT. GoMLX's own AdamW is not used: it
// decays biases and norms too, and cannot clip by the global norm.
const (
	beta1, beta2 = 0.9, 0.999
	adamEpsilon  = 1e-8
	weightDecay  = 0.01
	maxGradNorm  = 1.0
)

// adamRates holds what changes from one update to the next; update counts from 1.
func adamRates(learningRate float64, update int) *tensors.Tensor {
	correction := func(beta float64) float32 { return float32(1 / (1 - math.Pow(beta, float64(update)))) }
	return tensors.FromValue([]float32{float32(learningRate), correction(beta1), correction(beta2)})
}

// adamW maps the weights, first moments and second moments, end to end in
// state, to their next values. It also returns the gradient's norm before clipping.
func adamW(state, grads []*node, rates *node) (next []*node, norm *node) {
	rate := func(i int) *node { return graph.Reshape(graph.Slice(rates, graph.AxisElem(i))) }
	learningRate, firstCorrection, secondCorrection := rate(0), rate(1), rate(2)

	squares := graph.ZerosLike(learningRate)
	for _, grad := range grads {
		squares = graph.Add(squares, graph.ReduceAllSum(graph.Square(grad)))
	}
	norm = graph.Sqrt(squares)
	clip := graph.Reciprocal(graph.MaxScalar(graph.DivScalar(norm, maxGradNorm), 1))

	average := func(old, now *node, beta float64) *node {
		return graph.Add(graph.MulScalar(old, beta), graph.MulScalar(now, 1-beta))
	}
	next = slices.Clone(state)
	n := len(grads)
	weights, first, second := next[:n], next[n:2*n], next[2*n:]
	for i, grad := range grads {
		grad = graph.Mul(grad, clip)
		first[i] = average(first[i], grad, beta1)
		second[i] = average(second[i], graph.Square(grad), beta2)
		change := graph.Div(graph.Mul(first[i], firstCorrection),
			graph.AddScalar(graph.Sqrt(graph.Mul(second[i], secondCorrection)), adamEpsilon))
		if weights[i].Rank() > 1 {
			change = graph.Add(change, graph.MulScalar(weights[i], weightDecay))
		}
		weights[i] = graph.Sub(weights[i], graph.Mul(change, learningRate))
	}
	return next, norm
}
