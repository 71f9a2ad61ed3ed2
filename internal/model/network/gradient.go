package network

import "github.com/gomlx/gomlx/pkg/core/graph"

// withGradient returns forward(inputs) and has automatic differentiation use
// backward for it, which maps the output's gradient to one for each input.
//
// GoMLX differentiates a matrix product as a broadcast multiply and a sum,
// which is far slower on a CPU than the two products that it stands for.
// Its hook for custom gradients takes one input, so the output's hook works out
// every gradient, and each input's hook, which runs later, hands over its own.
func withGradient(inputs []*node, forward func(inputs []*node) *node, backward func(outGrad *node) []*node) *node {
	var grads []*node
	hooked := make([]*node, len(inputs))
	for i, input := range inputs {
		hooked[i] = graph.IdentityWithCustomGradient(input, func(_, _ *node) *node { return grads[i] })
	}
	return graph.IdentityWithCustomGradient(forward(hooked), func(_, outGrad *node) *node {
		grads = backward(outGrad)
		return outGrad
	})
}
