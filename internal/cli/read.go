package cli

import (
	"github.com/spf13/cobra"

	"github.com/misstep/misstep/data"
)

// ReadTraces loads files and folders. The path "-" is standard input.
func ReadTraces(command *cobra.Command, need data.Need, paths []string) ([]data.Trace, error) {
	var traces []data.Trace
	var err error
	// Reading can wait for ever on a terminal or a pipe, and Ctrl-C must still work.
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, path := range paths {
			var some []data.Trace
			if path == "-" {
				some, err = data.Read(command.InOrStdin(), "stdin", need)
			} else {
				some, err = data.Load(need, path)
			}
			if err != nil {
				return
			}
			traces = append(traces, some...)
		}
	}()
	select {
	case <-done:
		return traces, err
	case <-command.Context().Done():
		return nil, command.Context().Err()
	}
}
