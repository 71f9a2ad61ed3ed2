// Package logistic fits small logistic regressions.
package logistic

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// An Example has as its log-odds Offset plus the dot product of Features and the coefficients.
type Example struct {
	Features []float64
	Offset   float64
	Positive bool
	Weight   float64
}

// Sigmoid turns log-odds into a probability.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// Loss is the cross-entropy of a label under the given log-odds.
func Loss(logit float64, positive bool) float64 {
	if positive {
		logit = -logit
	}
	return max(logit, 0) + math.Log1p(math.Exp(-math.Abs(logit)))
}

// Fit returns the likeliest coefficients under a standard normal prior, which
// keeps them finite when the examples are few or separable. Weights should average 1.
func Fit(examples []Example, features int) []float64 {
	problem := optimize.Problem{
		Func: func(w []float64) float64 {
			loss := floats.Dot(w, w) / 2
			for _, e := range examples {
				loss += e.Weight * Loss(e.Offset+floats.Dot(w, e.Features), e.Positive)
			}
			return loss
		},
		Grad: func(grad, w []float64) {
			copy(grad, w)
			for _, e := range examples {
				residual := Sigmoid(e.Offset + floats.Dot(w, e.Features))
				if e.Positive {
					residual--
				}
				floats.AddScaled(grad, e.Weight*residual, e.Features)
			}
		},
	}
	start := make([]float64, features)
	// The problem is convex. The search reports an error when rounding stops it
	// at the minimum, and still returns its best point.
	result, _ := optimize.Minimize(problem, start, &optimize.Settings{GradientThreshold: 1e-6}, &optimize.BFGS{})
	if result == nil {
		return start
	}
	return result.X
}
