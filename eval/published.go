package eval

import "slices"

var publishedTasks = []string{"word_sorting", "tracking_shuffled_objects", "logical_deduction", "multistep_arithmetic", "dyck_languages"}

// Accuracy in percent, from Tyen et al., arXiv 2311.08516.
var publishedAccuracy = []struct {
	locator string
	percent []float64
}{
	{"PaLM 2 Otter, held-out", []float64{22.33, 37.67, 6.00, 26.00, 33.57}},
	{"PaLM 2 Unicorn, prompted", []float64{11.67, 18.00, 6.67, 22.00, 10.98}},
	{"GPT-4, direct (trace)", []float64{35.00, 62.29, 40.67, 44.00, 17.06}},
	{"GPT-4, direct (step)", []float64{44.33, 65.33, 67.67, 42.67, 44.33}},
	{"GPT-4, CoT (step)", []float64{34.00, 90.67, 10.33, 41.00, 41.00}},
}

// publishedRows returns nothing unless all the tasks are BIG-Bench Mistake's.
func publishedRows(tasks []string) []Row {
	var rows []Row
	for _, published := range publishedAccuracy {
		row := Row{Locator: published.locator, Kind: Published, Tasks: map[string]Metrics{}, Mean: Metrics{Accuracy: &Estimate{}}}
		for _, task := range tasks {
			column := slices.Index(publishedTasks, task)
			if column < 0 {
				return nil
			}
			share := published.percent[column] / 100
			row.Tasks[task] = Metrics{Accuracy: &Estimate{Value: share}}
			row.Mean.Accuracy.Value += share / float64(len(tasks))
		}
		rows = append(rows, row)
	}
	return rows
}
