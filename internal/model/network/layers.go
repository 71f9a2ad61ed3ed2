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

// places says where tokens stand, each [rows, tokens].
type places struct{ windows, segments *node }

func (p places) at(reads *node) places {
	pick := func(x *node) *node {
		return graph.Reshape(layers{}.pick(graph.Reshape(x, -1, 1), reads), reads.Shape().Dimensions...)
	}
	return places{pick(p.windows), pick(p.segments)}
}

// mask lets a token see its own segment and the earlier ones of its window.
// It is added to attention's scores, [rows, 1, queries, keys].
func (layers) mask(queries, keys places) *node {
	down := func(x *node) *node { return graph.ExpandAxes(x, 1, 3) }
	across := func(x *node) *node { return graph.ExpandAxes(x, 1, 2) }
	visible := graph.LogicalAnd(
		graph.Equal(down(queries.windows), across(keys.windows)),
		graph.GreaterOrEqual(down(queries.segments), across(keys.segments)))
	g := visible.Graph()
	return graph.StopGradient(graph.Where(visible, graph.Const(g, float32(0)), graph.Const(g, float32(-1e30))))
}

func (layers) attention(query, key, value, mask *node, heads int) *node {
	rows, width := mask.Shape().Dim(0), query.Shape().Dim(1)
	split := func(x *node) *node { // to [rows, heads, tokens, width/heads]
		return graph.Transpose(graph.Reshape(x, rows, -1, heads, width/heads), 1, 2)
	}
	q, k, v := split(graph.MulScalar(query, 1/math.Sqrt(float64(width/heads)))), split(key), split(value)

	// The softmax is divided by its total after the product with the values,
	// which spares a pass over the [queries, keys] scores.
	var weights, total, out *node
	attended := withGradient([]*node{q, k, v},
		func(in []*node) *node {
			scores := graph.Add(contract(in[0], 1, in[1], 1), mask)
			weights = graph.Exp(graph.Sub(scores, graph.StopGradient(graph.ReduceAndKeep(scores, graph.ReduceMax, -1))))
			total = rowSum(weights)
			out = graph.Div(contract(weights, 1, in[2], 0), total)
			return out
		},
		func(grad *node) []*node {
			grad = graph.Div(grad, total)
			scoreGrad := graph.Mul(weights, graph.Sub(contract(grad, 1, v, 1), rowSum(graph.Mul(grad, out))))
			// With the small operand first, XLA transposes that one and not the scores.
			return []*node{
				contract(scoreGrad, 1, k, 0),
				graph.Transpose(contract(q, 0, scoreGrad, 0), 2, 3),
				graph.Transpose(contract(grad, 0, weights, 0), 2, 3),
			}
		})
	return graph.Reshape(graph.Transpose(attended, 1, 2), -1, width)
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
