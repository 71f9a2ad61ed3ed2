package checkpoint

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/nlpodyssey/safetensors"

	"github.com/misstep/misstep/internal/model/network"
)

// decodeTensors reads the float32 tensors and the metadata of a safetensors file.
func decodeTensors(content []byte) (weights network.Weights, metadata map[string]string, err error) {
	defer func() {
		if cause := recover(); cause != nil { // The library trusts the header's lengths.
			err = errors.New("not a safetensors file, or cut short")
		}
	}()
	file, err := safetensors.Deserialize(content)
	if err != nil {
		return nil, nil, fmt.Errorf("not a safetensors file, or cut short: %w", err)
	}
	weights = network.Weights{}
	for _, named := range file.Tensors() {
		view := named.TensorView
		if view.DType() != safetensors.F32 {
			continue
		}
		raw := view.Data()
		tensor := network.Tensor{Values: make([]float32, len(raw)/4)}
		for i := range tensor.Values {
			tensor.Values[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
		}
		for _, size := range view.Shape() {
			tensor.Shape = append(tensor.Shape, int(size))
		}
		weights[named.Name] = tensor
	}
	_, header, err := safetensors.ReadMetadata(content)
	return weights, header.Metadata(), err
}

func encodeTensors(weights network.Weights, metadata map[string]string) ([]byte, error) {
	views := map[string]safetensors.TensorView{}
	for name, tensor := range weights {
		var shape []uint64
		for _, size := range tensor.Shape {
			shape = append(shape, uint64(size))
		}
		raw, err := binary.Append(nil, binary.LittleEndian, tensor.Values)
		if err != nil {
			return nil, err
		}
		if views[name], err = safetensors.NewTensorView(safetensors.F32, shape, raw); err != nil {
			return nil, err
		}
	}
	return safetensors.Serialize(views, metadata)
}
