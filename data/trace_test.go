package data_test

import (
	"io"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/misstep/misstep/data"
)

// The expected values are from Python's hashlib.
func TestHashes(t *testing.T) {
	require.Equal(t, data.Test, data.Trace{Input: "a"}.Part()) // first byte 202
	require.Equal(t, data.Dev, data.Trace{Input: "g"}.Part())  // first byte 205

	const fingerprint = uint64(0xdb6bfa9410ce10c4)
	require.Equal(t, fingerprint, data.Trace{Input: "q", Steps: []string{"a b", "c"}}.Fingerprint())
	require.Equal(t, fingerprint, data.Trace{Task: "t", Input: " q", Steps: []string{"a\n b", "c "}}.Fingerprint())
	require.Equal(t, data.Trace{Input: "\u00e9"}.Fingerprint(), data.Trace{Input: "e\u0301"}.Fingerprint())
	require.NotEqual(t, fingerprint, data.Trace{Input: "q", Steps: []string{"a", "b c"}}.Fingerprint())
}

func TestAnswers(t *testing.T) {
	for step, want := range map[string]string{
		"So the answer is ] > )":                "] > )",
		"The answer is: **27**.":                "27",
		"the answer is 1? No, the answer is -2": "-2",
		"The answer isn't known":                "",
		"3 + 4 = 7":                             "",
	} {
		require.Equal(t, want, data.FindAnswer([]string{"first", step}), step)
	}
	for _, same := range [][2]string{{"$1,200.50", "1200.5"}, {"(A).", "(a)"}, {"a  b", "a b"}, {"007", "7"}} {
		require.True(t, data.SameAnswer(same[0], same[1]), same)
	}
	for _, different := range [][2]string{{"-3", "3"}, {"1,2", "12"}, {"", "0"}, {"] )", ") ]"}, {"010", "8"}} {
		require.False(t, data.SameAnswer(different[0], different[1]), different)
	}
}

func TestBenchmarkHasItsKnownSizes(t *testing.T) {
	dir := os.Getenv("MISSTEP_DATA")
	if dir == "" {
		t.Skip("MISSTEP_DATA is not set")
	}
	_, err := data.Pull(t.Context(), dir, io.Discard)
	require.NoError(t, err)
	traces, err := data.Load(data.NeedLabel, dir)
	require.NoError(t, err)
	var got [][4]int
	for _, s := range data.Describe(traces) {
		got = append(got, [4]int{s.Dev, s.Test, s.Clean, s.MostSteps})
	}
	require.Equal(t, [][4]int{{67, 233, 34, 25}, {69, 231, 40, 8}, {55, 245, 6, 50}, {81, 219, 62, 8}, {183, 803, 336, 126}}, got)
}
