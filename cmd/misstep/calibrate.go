package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/misstep/misstep/internal/cli"
	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/train"
)

func calibrateCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "calibrate --data PATH... --out DIR",
		Short:   "Copy a model with a threshold that keeps to a false-alarm rate on traces like yours",
		Example: "  misstep calibrate --data traces.jsonl --false-alarms 0.02 --out runs/quiet\n  misstep serve --checkpoint runs/quiet",
	}
	var calibration train.Calibration
	load, flags := dataFlag(command), command.Flags()
	flags.StringVar(&calibration.Checkpoint, "checkpoint", "", "the checkpoint's folder (default: the shipped model)")
	flags.Float64Var(&calibration.FalseAlarms, "false-alarms", 0.05, "the share of clean traces in which a mistake may be named")
	flags.StringVar(&calibration.Dir, "out", "", "the folder for the copy")
	asJSON := flags.Bool("json", false, "print the operating point as JSON")
	cli.Require(command, "out")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		traces, err := load(arguments)
		if err != nil {
			return err
		}
		calibration.Log = command.ErrOrStderr()
		point, err := calibration.Run(command.Context(), traces)
		if err != nil {
			return err
		}
		if float64(point.FalseAlarms) > calibration.FalseAlarms*float64(point.Clean) {
			fmt.Fprintln(calibration.Log, "That rate cannot be kept: too many clean traces have a step that scores 1. `misstep locate` gives the reasons.")
		}
		if *asJSON {
			return jsonrows.Write(command.OutOrStdout(), point)
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "Threshold %.6g, saved in %s\nClean traces: %d, with a false alarm in %d\nWrong traces: %d, with a mistake named in %d and the first one in %d\nLeft out, as trained on: %d\n",
			point.Threshold, calibration.Dir, point.Clean, point.FalseAlarms, point.Wrong, point.Flagged, point.Located, point.LeftOut)
		return err
	}
	return command
}
