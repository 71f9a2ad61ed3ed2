package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/locate"
)

type place struct {
	Task string `json:"task"`
	Row  int    `json:"row"`
}

// WritePredictions writes each trace's task, row and predicted index, and no text or label.
func WritePredictions(w io.Writer, traces []data.Trace, results []locate.Result) error {
	type prediction struct {
		place
		Mistake data.Index `json:"mistake_index"`
	}
	predictions := make([]prediction, len(traces))
	for i, trace := range traces {
		predictions[i] = prediction{place{trace.Task, trace.Row}, results[i].Mistake}
	}
	return jsonrows.Write(w, predictions...)
}

// ReadPredictions returns a locator that answers from such a file. The name goes in errors.
func ReadPredictions(r io.Reader, name string) (locate.Locator, error) {
	predictions := map[place]data.Index{}
	err := jsonrows.Each(r, name, func(row jsonrows.Row) error {
		var at place
		var number, mistake data.Index // A row's number is written as an index is.
		if json.Unmarshal(row["task"], &at.Task) != nil || json.Unmarshal(row["row"], &number) != nil || number < 0 || row["mistake_index"] == nil {
			return errors.New(`want "task", a string, "row", a number, and "mistake_index"`)
		}
		at.Row = int(number)
		if _, repeated := predictions[at]; repeated {
			return fmt.Errorf("a second prediction for row %d of %s", at.Row, at.Task)
		}
		err := mistake.UnmarshalJSON(row["mistake_index"])
		predictions[at] = mistake
		return err
	})
	if err != nil {
		return nil, err
	}
	return locate.Func(func(trace data.Trace) (locate.Result, error) {
		mistake, ok := predictions[place{trace.Task, trace.Row}]
		if !ok {
			return locate.Result{}, fmt.Errorf("%s has no prediction for row %d of %s", name, trace.Row, trace.Task)
		}
		return locate.Result{Mistake: mistake}, nil
	}), nil
}
