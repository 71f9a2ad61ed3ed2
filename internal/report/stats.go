package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/misstep/misstep/data"
)

// Stats renders a row for each task.
func Stats(all []data.Stats) string {
	rows := [][]string{{"task", "traces", "dev / test", "no mistake", "steps, mean / most", "characters, median / most"}}
	for _, s := range all {
		rows = append(rows, []string{
			s.Task, strconv.Itoa(s.Traces), fmt.Sprintf("%d / %d", s.Dev, s.Test),
			fmt.Sprintf("%.2f%%", 100*float64(s.Clean)/float64(s.Traces)),
			fmt.Sprintf("%.1f / %d", s.MeanSteps, s.MostSteps), fmt.Sprintf("%d / %d", s.MedianCharacters, s.MostCharacters),
		})
	}
	var out strings.Builder
	writeGrid(&out, rows)
	return out.String()
}
