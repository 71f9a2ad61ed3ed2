package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/internal/report"
)

func pullCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "pull",
		Short:   "Download BIG-Bench Mistake, or verify a local copy, and print its folder",
		Example: "  misstep data pull",
		Args:    cobra.NoArgs,
	}
	dir := command.Flags().String("data", "", "where the public data lives (default: $MISSTEP_DATA, or the cache folder)")
	command.RunE = func(command *cobra.Command, _ []string) (err error) {
		if *dir == "" {
			if *dir, err = data.DefaultDir(); err != nil {
				return err
			}
		}
		folder, err := data.Pull(command.Context(), *dir, command.ErrOrStderr())
		if err != nil {
			return err
		}
		_, err = fmt.Fprintln(command.OutOrStdout(), folder)
		return err
	}
	return command
}

func statsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "stats [--data PATH...]",
		Short:   "Describe labelled traces, by task",
		Example: "  misstep data stats --data traces.jsonl",
	}
	load := dataFlag(command)
	asJSON := command.Flags().Bool("json", false, "print a line of JSON for each task")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		traces, err := load(arguments)
		if err != nil {
			return err
		}
		if *asJSON {
			return jsonrows.Write(command.OutOrStdout(), data.Describe(traces)...)
		}
		_, err = io.WriteString(command.OutOrStdout(), report.Stats(data.Describe(traces)))
		return err
	}
	return command
}

func generateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "generate",
		Short:   "Write labelled traces of procedural tasks, as JSON Lines",
		Example: "  misstep data generate --task grid_walk --count 500 --out grid_walk.jsonl",
		Args:    cobra.NoArgs,
	}
	flags := command.Flags()
	tasks := flags.StringSlice("task", nil, "tasks to generate (default: "+strings.Join(synth.Tasks(), ",")+")")
	count := flags.Int("count", 300, "traces of each task")
	wrongRate := flags.Float64("wrong-rate", 0.5, "share of traces with a mistake")
	seed := flags.Uint64("seed", 1, "seed of the questions and the mistakes")
	out := flags.String("out", "", "file to write (default: standard output)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if *count < 1 {
			return fmt.Errorf("--count is %d: want 1 or more", *count)
		}
		if len(*tasks) == 0 {
			*tasks = synth.Tasks()
		}
		var series []iter.Seq[data.Trace]
		for _, task := range *tasks {
			traces, err := synth.Traces(task, *count, *wrongRate, *seed)
			if err != nil {
				return err
			}
			series = append(series, traces)
		}
		return writeTo(*out, command.OutOrStdout(), func(w io.Writer) error {
			for _, traces := range series {
				for trace := range traces {
					if err := cmp.Or(command.Context().Err(), data.Write(w, trace)); err != nil {
						return err
					}
				}
			}
			return nil
		})
	}
	return command
}

// writeTo replaces the file only once write has succeeded. With no path it writes to stdout.
func writeTo(path string, stdout io.Writer, write func(io.Writer) error) error {
	buffered := func(w io.Writer) error {
		buffer := bufio.NewWriter(w)
		return cmp.Or(write(buffer), buffer.Flush())
	}
	if path == "" || path == "-" {
		return buffered(stdout)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--out %s is not a plain file", path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := renameio.NewPendingFile(path, renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer func() { _ = file.Cleanup() }()
	if err := buffered(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
