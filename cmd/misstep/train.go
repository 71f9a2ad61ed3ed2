package main

import (
	"github.com/spf13/cobra"

	"github.com/misstep/misstep/internal/cli"
	"github.com/misstep/misstep/train"
)

func trainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "train --data PATH... --out DIR",
		Short:   "Train a classifier; the same command resumes a stopped run",
		Example: "  misstep train --base shipped --data traces.jsonl --out runs/mine\n  misstep train --hold-out dyck_languages --out runs/no-dyck",
	}
	var run train.Run
	load, recipe := dataFlag(command), recipeFlags(command, train.CompactRecipe())
	command.Flags().StringVar(&run.HoldOut, "hold-out", "", "a task to keep out of training and validation")
	command.Flags().StringVar(&run.Dir, "out", "", "the checkpoint's folder")
	cli.Require(command, "out")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		traces, err := load(arguments)
		if err != nil {
			return err
		}
		if run.Recipe, err = recipe(run.Dir, train.RecipeFor); err != nil {
			return err
		}
		run.Log = command.ErrOrStderr()
		return run.Train(command.Context(), traces)
	}
	return command
}
