package train_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/modeltest"
	"github.com/misstep/misstep/model"
	"github.com/misstep/misstep/train"
)

func ExampleRun_Train() {
	traces, err := data.Load(data.NeedLabel, modeltest.Traces())
	if err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "checkpoint")
	if err != nil {
		log.Fatal(err)
	}
	run := train.Run{Recipe: train.DefaultRecipe(), HoldOut: "blue", Dir: dir}
	run.Recipe.Base = modeltest.Base() // A toy, in place of MiniLM.
	if err := run.Train(context.Background(), traces); err != nil {
		log.Fatal(err)
	}

	classifier, err := model.Load(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	defer classifier.Close()
	fmt.Println(classifier.Info().Tasks)
	// Output: [green red]
}
