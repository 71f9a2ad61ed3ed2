package cli

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/misstep/misstep/locate"
)

// A Threshold is the value of --threshold, which is 0 until the flag is given.
type Threshold float64

// AddTo adds the flag.
func (t *Threshold) AddTo(command *cobra.Command) {
	command.Flags().Var(t, "threshold", "name a mistake only where a step's score reaches this (default: the model's own choice)")
}

// Apply returns the locator unchanged where the flag was not given.
func (t Threshold) Apply(locator locate.Locator) locate.Locator {
	if t == 0 {
		return locator
	}
	return locate.WithThreshold(locator, float64(t))
}

// Set parses the flag.
func (t *Threshold) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return err
	}
	*t = Threshold(value)
	return locate.ValidateThreshold(value)
}

func (t *Threshold) String() string { return strconv.FormatFloat(float64(*t), 'g', -1, 64) }

// Type names the value in help.
func (*Threshold) Type() string { return "float" }
