package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/misstep/misstep/eval"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/model"
	"github.com/misstep/misstep/train"
)

const locatorSpecs = "checkpoint:DIR, held-out:STUDY_DIR, server:ADDR, predictions:FILE, check, gold or random"

func openClassifier(dir string) (*model.Classifier, error) {
	if dir == "" {
		return nil, errors.New("no model ships with this version: `make run` trains one, and --checkpoint DIR names it")
	}
	return model.Load(dir)
}

// openLocator reads a SPEC. Pass the result to closeLocator.
func openLocator(ctx context.Context, spec string, seed uint64) (locate.Locator, error) {
	kind, argument, _ := strings.Cut(spec, ":")
	switch {
	case spec == "check":
		return locate.Check(), nil
	case spec == "gold":
		return locate.Gold(), nil
	case spec == "random":
		return locate.Random(seed), nil
	case spec == "shipped":
		return openClassifier("")
	case argument == "":
	case kind == "checkpoint":
		return openClassifier(argument)
	case kind == "held-out":
		return train.OpenFolds(argument)
	case kind == "server":
		return locate.Dial(ctx, argument)
	case kind == "predictions":
		file, err := os.Open(argument)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return eval.ReadPredictions(file, argument)
	}
	return nil, fmt.Errorf("unknown locator %q: want %s", spec, locatorSpecs)
}

func closeLocator(locator locate.Locator) {
	if closer, ok := locator.(io.Closer); ok {
		_ = closer.Close()
	}
}

var specShape = regexp.MustCompile(`^(check|gold|random|shipped)$|^[a-z-]+:`)

// isLocatorSpec tells a further value of --locator from one of --data.
func isLocatorSpec(argument string) bool {
	_, err := os.Stat(argument)
	return err != nil && specShape.MatchString(argument)
}
