package network

import (
	"math"

	"github.com/gomlx/gomlx/pkg/core/graph"
)

type node = graph.Node

// layers are the operations that a backbone is written in, over its named
// weights. States are [tokens, width], with the batch's rows end to end.
type layers map[string]*node

func (l layers) embed(table string, ids *node) *node { return l.pick(l[table], ids) }

// pick gathers rows of x.
func (layers) pick(x, indexes *node) *node { return graph.Gather(x, graph.Reshape(indexes, -1, 1)) }

func (layers) add(x *node, others ...*node) *node {
	for _, other := range others {
		x = graph.Add(x, other)
	}
	return x
}

func (l layers) linear(name string, x *node) *node {
	weight := l[name+".weight"] // [out, in]
	product := withGradient([]*node{x, weight},
		func(in []*node) *node { return contract(in[0], 1, in[1], 1) },
		func(grad *node) []*node { return []*node{contract(grad, 1, weight, 0), contract(grad, 0, x, 0)} })
	return graph.Add(product, asRow(l[name+".bias"]))
}

func (l layers) norm(name string, x *node, epsilon float64) *node {
	var normal, scale *node
	normalized := withGradient([]*node{x},
		func(in []*node) *node {
			centred := graph.Sub(in[0], rowMean(in[0]))
			scale = graph.Reciprocal(graph.Sqrt(graph.AddScalar(rowMean(graph.Square(centred)), epsilon)))
			normal = graph.Mul(centred, scale)
			return normal
		},
		func(grad *node) []*node {
			along := graph.Mul(normal, rowMean(graph.Mul(grad, normal)))
			return []*node{graph.Mul(scale, graph.Sub(graph.Sub(grad, rowMean(grad)), along))}
		})
	return graph.Add(graph.Mul(normalized, asRow(l[name+".weight"])), asRow(l[name+".bias"]))
}

func (layers) gelu(x *node) *node {
	return graph.Mul(graph.MulScalar(x, 0.5), graph.OnePlus(graph.Erf(graph.MulScalar(x, 1/math.Sqrt2))))
}

// contract multiplies the matrices in the last two axes of a and b, summing over
// the given one of those axes (0 or 1) of each.
func contract(a *node, aAxis int, b *node, bAxis int) *node {
	var batch []int
	for axis := range a.Rank() - 2 {
		batch = append(batch, axis)
	}
	return graph.DotGeneral(a, []int{len(batch) + aAxis}, batch, b, []int{len(batch) + bAxis}, batch)
}

func asRow(vector *node) *node { return graph.InsertAxes(vector, 0) }
func rowSum(x *node) *node     { return graph.ReduceAndKeep(x, graph.ReduceSum, -1) }
func rowMean(x *node) *node    { return graph.ReduceAndKeep(x, graph.ReduceMean, -1) }
