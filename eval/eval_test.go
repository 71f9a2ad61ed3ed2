package eval_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/eval"
	"github.com/misstep/misstep/locate"
)

const none = data.NoMistake

func ExampleCompare() {
	traces := []data.Trace{
		{Task: "sums", Input: "1 + 1?", Steps: []string{"1 + 1 = 2"}, Mistake: data.NoMistake, Labelled: true},
		{Task: "sums", Input: "2 + 2?", Steps: []string{"2 + 2 = 5"}, Mistake: 0, Labelled: true},
	}
	table, err := eval.Compare(context.Background(), traces, eval.Options{}, eval.Entry{Name: "gold", Locator: locate.Gold()})
	if err != nil {
		log.Fatal(err)
	}
	for _, row := range table.Rows[:2] {
		fmt.Println(row.Locator, row.Mean.Accuracy.Value)
	}
	// Output:
	// gold 1
	// never a mistake 0.5
}

// cases builds traces of three steps, and a locator with a fixed result for each.
type cases struct {
	traces  []data.Trace
	results []locate.Result
}

func (c *cases) add(count int, task string, label data.Index, result locate.Result) {
	for range count {
		trace := data.Trace{Task: task, Row: len(c.traces), Input: fmt.Sprint(len(c.traces)), Steps: []string{"a", "b", "c"}, Mistake: label, Labelled: true, Target: "1", Answer: "1"}
		if label != none {
			trace.Answer = "2"
		}
		c.traces, c.results = append(c.traces, trace), append(c.results, result)
	}
}

func (c *cases) compare(t *testing.T) eval.Table {
	t.Helper()
	fixed := locate.Func(func(trace data.Trace) (locate.Result, error) { return c.results[trace.Row], nil })
	table, err := eval.Compare(t.Context(), c.traces, eval.Options{}, eval.Entry{Name: "fixed", Locator: fixed})
	require.NoError(t, err)
	return table
}

func row(t *testing.T, table eval.Table, name string) eval.Row {
	t.Helper()
	i := slices.IndexFunc(table.Rows, func(r eval.Row) bool { return r.Locator == name })
	require.GreaterOrEqual(t, i, 0, name)
	return table.Rows[i]
}

func TestHandWorkedMetrics(t *testing.T) {
	var c cases
	c.add(1, "a", 1, locate.Result{Mistake: 1, StepScores: []float64{0.2, 0.9, 1}}) // The 1 is past the mistake.
	c.add(1, "a", 0, locate.Result{Mistake: 2, StepScores: []float64{0.3, 0, 0}, Truncated: true})
	c.add(1, "a", none, locate.Result{Mistake: none, StepScores: []float64{0.1, 0.3, 0.4}})
	c.add(9, "b", 2, locate.Result{Mistake: none})
	got := c.compare(t).Rows[0]

	a := got.Tasks["a"]
	require.InDelta(t, 2.0/3, a.Accuracy.Value, 1e-12)
	require.InDelta(t, 0.5, a.WrongAccuracy.Value, 1e-12)
	require.InDelta(t, 1, a.CleanAccuracy.Value, 1e-12)
	require.InDelta(t, 2.0/3, a.HarmonicMean.Value, 1e-12)
	require.InDelta(t, (4+2.5)/8, a.StepAUROC.Value, 1e-12)
	require.InDelta(t, 1, a.ProxyF1.Value, 1e-12)

	require.Nil(t, got.Tasks["b"].CleanAccuracy)
	require.Nil(t, got.Tasks["b"].HarmonicMean)
	require.Nil(t, got.Tasks["b"].StepAUROC)
	require.InDelta(t, 1.0/3, got.Mean.Accuracy.Value, 1e-12, "tasks weigh the same")
	require.InDelta(t, 0.4, got.Mean.HarmonicMean.Value, 1e-12)
	require.Equal(t, 1, got.Truncated)
}

func TestAlwaysWrongHasThePublishedProxyF1(t *testing.T) {
	var c cases
	c.add(255, "a", 0, locate.Result{})
	c.add(45, "a", none, locate.Result{})
	require.InDelta(t, 0.78, row(t, c.compare(t), "random step").Mean.ProxyF1.Value, 0.005)
}

func TestIntervalsAgreeWithTheNormalApproximation(t *testing.T) {
	var c cases
	for _, task := range []string{"a", "b"} {
		c.add(120, task, 0, locate.Result{Mistake: 0})
		c.add(280, task, 0, locate.Result{Mistake: 1})
	}
	got := c.compare(t).Rows[0]
	half := 1.96 * math.Sqrt(0.3*0.7/400)
	require.InDeltaSlice(t, []float64{0.3 - half, 0.3 + half}, got.Tasks["a"].Accuracy.Interval[:], 0.005)
	require.InDeltaSlice(t, []float64{0.3 - half/math.Sqrt2, 0.3 + half/math.Sqrt2}, got.Mean.Accuracy.Interval[:], 0.004)
}

func TestDifferencesArePaired(t *testing.T) {
	// Both locators are right about the same half of the traces, and the second about a twentieth more.
	var traces []data.Trace
	for row := range 400 {
		traces = append(traces, data.Trace{Task: "a", Row: row, Input: fmt.Sprint(row), Steps: []string{"x"}, Labelled: true})
	}
	rightUpTo := func(rows int) eval.Entry {
		return eval.Entry{Name: fmt.Sprint(rows), Locator: locate.Func(func(trace data.Trace) (locate.Result, error) {
			return locate.Result{Mistake: data.Index(-min(1, trace.Row/rows))}, nil
		})}
	}
	table, err := eval.Compare(t.Context(), traces, eval.Options{}, rightUpTo(200), rightUpTo(220))
	require.NoError(t, err)
	require.Equal(t, "position and length", table.Differences[0].Versus)
	last := table.Differences[2]
	require.Equal(t, []string{"220", "200"}, []string{last.Locator, last.Versus})
	require.InDelta(t, 0.05, last.Accuracy.Value, 1e-9)
	margin := 1.96 * math.Sqrt(0.05*0.95/400)
	require.InDeltaSlice(t, []float64{0.05 - margin, 0.05 + margin}, last.Accuracy.Interval[:], 0.004)
}

func TestTrainedOnTracesLeaveEveryRow(t *testing.T) {
	var c cases
	c.add(3, "a", none, locate.Result{Mistake: none, TrainedOn: true})
	c.add(2, "a", 0, locate.Result{Mistake: 1})
	table := c.compare(t)
	require.Equal(t, 3, table.LeftOut)
	require.Equal(t, map[string]int{"a": 2}, table.Traces)
	require.Zero(t, table.Rows[0].Mean.Accuracy.Value)
	require.Zero(t, row(t, table, "never a mistake").Mean.Accuracy.Value)
}

func TestFittedBaselinesNeverSeeTheLabelsTheyAreScoredOn(t *testing.T) {
	var c cases
	c.add(100, "a", 0, locate.Result{})
	c.add(100, "b", 2, locate.Result{})
	table := c.compare(t)
	require.Zero(t, row(t, table, "position and length").Mean.Accuracy.Value)
	require.InDelta(t, 1, row(t, table, "constant step").Mean.Accuracy.Value, 0)

	for i, trace := range c.traces {
		if trace.Part() == data.Dev {
			c.traces[i].Mistake = 1
		}
	}
	require.Zero(t, row(t, c.compare(t), "constant step").Mean.Accuracy.Value)
}

func TestPredictionFiles(t *testing.T) {
	var c cases
	c.add(1, "a", 0, locate.Result{Mistake: 2})
	c.add(1, "a", 0, locate.Result{Mistake: none})
	var file strings.Builder
	require.NoError(t, eval.WritePredictions(&file, c.traces, c.results))
	require.Equal(t, `{"task":"a","row":0,"mistake_index":2}`+"\n"+`{"task":"a","row":1,"mistake_index":null}`+"\n", file.String())

	resaved := strings.NewReplacer(`"row":0`, `"row":0.0`, `"row":1`, `"Row":"1"`).Replace(file.String())
	locator, err := eval.ReadPredictions(strings.NewReader(resaved), "p")
	require.NoError(t, err)
	results, err := locator.Locate(t.Context(), c.traces)
	require.NoError(t, err)
	require.Equal(t, c.results, results)
	_, err = locator.Locate(t.Context(), []data.Trace{{Task: "b"}})
	require.EqualError(t, err, "p has no prediction for row 0 of b")
	_, err = eval.ReadPredictions(strings.NewReader(file.String()+file.String()), "p")
	require.EqualError(t, err, "p:3: a second prediction for row 0 of a")
}

func benchmark(t *testing.T) []data.Trace {
	t.Helper()
	if os.Getenv("MISSTEP_DATA") == "" {
		t.Skip("MISSTEP_DATA is not set")
	}
	traces, err := data.Load(data.NeedLabel, os.Getenv("MISSTEP_DATA"))
	require.NoError(t, err)
	return traces
}

func TestTheCheckOnTheBenchmarksDevPart(t *testing.T) {
	table, err := eval.Compare(t.Context(), benchmark(t), eval.Options{Part: data.Dev}, eval.Entry{Locator: locate.Check()})
	require.NoError(t, err)
	for task, metrics := range table.Rows[0].Tasks {
		if task == "multistep_arithmetic" {
			require.Greater(t, metrics.Accuracy.Value, 0.9)
		} else {
			require.Equal(t, row(t, table, "never a mistake").Tasks[task].Accuracy, metrics.Accuracy, task)
		}
	}
}

func TestBaselinesOnTheBenchmark(t *testing.T) {
	traces := benchmark(t)
	all, err := eval.Compare(t.Context(), traces, eval.Options{})
	require.NoError(t, err)
	test, err := eval.Compare(t.Context(), traces, eval.Options{Part: data.Test})
	require.NoError(t, err)
	// These were worked out apart from this code, or printed in the paper.
	require.InDelta(t, 0.1628, row(t, all, "never a mistake").Mean.Accuracy.Value, 1e-4)
	require.InDelta(t, 0.3243, row(t, test, "constant step").Mean.Accuracy.Value, 1e-4)
	require.InDelta(t, 0.2511, row(t, all, "PaLM 2 Otter, held-out").Mean.Accuracy.Value, 1e-4)
	require.InDelta(t, 0.5287, row(t, all, "GPT-4, direct (step)").Mean.Accuracy.Value, 1e-4)
}
