package checkpoint

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/misstep/misstep/internal/model/network"
)

// maxDefaultWindow bounds attention's cost on backbones with more positions.
const maxDefaultWindow = 512

// olderNames maps the tensor names of task models and of early BERT exports to BertModel's.
var olderNames = strings.NewReplacer("bert.", "", "LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

// LoadBase returns the starting point of a run. The base is "shipped", a checkpoint, a
// folder with a pretrained model, or "owner/name[@revision]" on the Hugging Face
// hub. A pretrained model gets a new head, drawn from the seed.
func LoadBase(ctx context.Context, base string, seed uint64, log io.Writer) (*Checkpoint, error) {
	if namesShipped(base) {
		return Shipped()
	}
	dir, origin := base, Base{Model: base}
	if _, err := os.Stat(base); err != nil {
		if dir, origin, err = fetch(ctx, base, log); err != nil {
			return nil, err
		}
	}
	content, err := folder(dir).read(configFile)
	if err != nil {
		return nil, fmt.Errorf("base %s: %w", base, err)
	}
	if version, _ := formatVersion(content); version > 0 {
		return Load(dir)
	}
	c := &Checkpoint{TrainedOn: map[uint64]bool{}}
	// Early configs leave out what transformers has as defaults.
	c.Config.Config = network.Config{Activation: "gelu", NormEpsilon: 1e-12, TokenTypes: 2}
	if err = json.Unmarshal(content, &c.Config.Config); err == nil {
		err = c.Config.Config.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("base %s: %s: %w", base, configFile, err)
	}
	c.Config.Base = origin
	c.Config.Window = min(c.Config.Positions, maxDefaultWindow)
	c.Config.Decision = Decision{Scale: 1, Threshold: 0.5}
	if err := c.readPretrained(folder(dir), seed); err != nil {
		return nil, fmt.Errorf("base %s: %w", base, err)
	}
	return c, nil
}

// namesShipped gives way to a folder of that name.
func namesShipped(base string) bool {
	_, err := os.Stat(base)
	return base == ShippedName && err != nil
}

// IsCompact reports whether a base is a checkpoint of the compact network.
func IsCompact(base string) bool {
	config, err := LoadConfig(base)
	return namesShipped(base) || err == nil && config.Compact
}

func (c *Checkpoint) readPretrained(dir folder, seed uint64) (err error) {
	if c.Tokenizer, err = dir.read(tokenizerFile); err != nil {
		return err
	}
	content, err := dir.read(weightsFile)
	if err != nil {
		return err
	}
	if c.Config.Base.Revision == "" {
		c.Config.Base.Revision = "sha256:" + checksum(content)
	}
	stored, _, err := decodeTensors(content)
	if err == nil {
		renamed := network.Weights{}
		for name, tensor := range stored {
			renamed[olderNames.Replace(name)] = tensor
		}
		maps.Copy(renamed, c.Config.NewHead(seed))
		c.Weights, err = c.Config.Select(renamed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", weightsFile, err)
	}
	return nil
}
