package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/cli"
	"github.com/misstep/misstep/train"
)

func recipeFlags(command *cobra.Command, recipe *train.Recipe) {
	flags := command.Flags()
	flags.StringVar(&recipe.Base, "base", recipe.Base, "a BERT model on the Hugging Face hub (NAME[@REVISION]) or in a folder, or a checkpoint")
	flags.Uint64Var(&recipe.Seed, "seed", recipe.Seed, "seed of the head, the validation split and the data order")
	flags.Float64Var(&recipe.Epochs, "epochs", recipe.Epochs, "passes over the training traces")
	flags.IntVar(&recipe.MaxUpdates, "max-updates", recipe.MaxUpdates, "shorten the run to this many updates; 0 for no limit")
	flags.Float64Var(&recipe.LearningRate, "learning-rate", recipe.LearningRate, "peak learning rate")
	flags.IntVar(&recipe.BatchRows, "batch-rows", recipe.BatchRows, "rows in a batch, each of one window's length")
	flags.IntVar(&recipe.Window, "window", recipe.Window, "most tokens read at once (default: the base's, up to 512)")
	flags.IntVar(&recipe.Validations, "validations", recipe.Validations, "how many times to validate")
	flags.IntVar(&recipe.Patience, "patience", recipe.Patience, "stop after this many validations in a row without a gain")
}

func trainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "train --data PATH... --out DIR",
		Short:   "Fine-tune a classifier; the same command resumes a stopped run",
		Example: "  misstep train --data traces.jsonl --out runs/mine\n  misstep train --hold-out dyck_languages --out runs/no-dyck",
	}
	run := train.Run{Recipe: train.DefaultRecipe()}
	load := dataFlag(command)
	recipeFlags(command, &run.Recipe)
	command.Flags().StringVar(&run.HoldOut, "hold-out", "", "a task to keep out of training and validation")
	command.Flags().StringVar(&run.Dir, "out", "", "the checkpoint's folder")
	cli.Require(command, "out")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		traces, err := load(arguments)
		if err != nil {
			return err
		}
		run.Log = command.ErrOrStderr()
		return run.Train(command.Context(), traces)
	}
	return command
}

func studyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "held-out --out DIR",
		Short:   "For each task, train on the others and score all of it",
		Example: "  misstep study held-out --out runs/held-out\n  misstep study held-out --fold 0 --out runs/held-out",
	}
	study := train.Study{Recipe: train.StudyRecipe()}
	load := dataFlag(command)
	recipeFlags(command, &study.Recipe)
	fold := command.Flags().String("fold", "", "run one fold: its task, or its number from 0")
	asJSON := command.Flags().Bool("json", false, "print the table as JSON")
	command.Flags().StringVar(&study.Dir, "out", "", "the study's folder")
	cli.Require(command, "out")
	command.RunE = func(command *cobra.Command, arguments []string) error {
		traces, err := load(arguments)
		if err != nil {
			return err
		}
		tasks, err := foldTasks(data.Tasks(traces), *fold)
		if err != nil {
			return err
		}
		study.Log = command.ErrOrStderr()
		table, err := study.HeldOut(command.Context(), traces, tasks...)
		if err != nil {
			return err
		}
		return printTable(command.OutOrStdout(), table, *asJSON)
	}
	return cli.Group("study", "Train and score several classifiers by a fixed protocol", command)
}

func foldTasks(tasks []string, fold string) ([]string, error) {
	if fold == "" {
		return tasks, nil
	}
	if number, err := strconv.Atoi(fold); err == nil && number >= 0 && number < len(tasks) {
		return tasks[number : number+1], nil
	}
	if slices.Contains(tasks, fold) {
		return []string{fold}, nil
	}
	return nil, fmt.Errorf("unknown task or fold %q: want 0 to %d, or one of %s", fold, len(tasks)-1, strings.Join(tasks, ", "))
}
