package network

import (
	"slices"

	"github.com/misstep/misstep/internal/model/encode"
)

// A vocabulary is the tokens that occur in the training windows. Only their
// embeddings are trained: the whole table is half of MiniLM's weights, and its
// other rows would never get a gradient.
type vocabulary struct {
	tokens []int32 // by row of the trimmed table
	rows   []int32 // by token
}

func newVocabulary(size int, windows []encode.Window) vocabulary {
	occurs := make([]bool, size)
	occurs[0] = true // padding
	for _, window := range windows {
		for _, token := range window.Tokens {
			occurs[token] = true
		}
		for _, slip := range window.Slips {
			for _, token := range slip.Tokens {
				occurs[token] = true
			}
		}
	}
	v := vocabulary{rows: make([]int32, size)}
	for token, occurs := range occurs {
		if occurs {
			v.rows[token] = int32(len(v.tokens))
			v.tokens = append(v.tokens, int32(token))
		}
	}
	return v
}

func (v vocabulary) translate(tokens []int32) []int32 {
	rows := make([]int32, len(tokens))
	for i, token := range tokens {
		rows[i] = v.rows[token]
	}
	return rows
}

func (v vocabulary) trim(table Tensor) Tensor {
	trimmed := Tensor{Shape: []int{len(v.tokens), table.Shape[1]}}
	for _, token := range v.tokens {
		trimmed.Values = append(trimmed.Values, table.row(int(token))...)
	}
	return trimmed
}

// merge returns the whole table with the trimmed one's rows in their places.
func (v vocabulary) merge(table, trimmed Tensor) Tensor {
	table.Values = slices.Clone(table.Values)
	for row, token := range v.tokens {
		copy(table.row(int(token)), trimmed.row(row))
	}
	return table
}

func (t Tensor) row(i int) []float32 { return t.Values[i*t.Shape[1] : (i+1)*t.Shape[1]] }
