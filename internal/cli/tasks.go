package cli

import (
	"slices"
	"strings"

	"github.com/misstep/misstep/data/synth"
)

// defaultTasks is fixed, so that a command gives the same traces when more tasks are added.
var defaultTasks = []string{"grid_walk", "list_edits", "running_total", "trades"}

// GeneratedTasks reads the values of --task.
func GeneratedTasks(given []string) []string {
	switch {
	case len(given) == 0:
		return defaultTasks
	case slices.Equal(given, []string{"all"}):
		return synth.Tasks()
	}
	return given
}

// GeneratedTasksHelp describes --task.
func GeneratedTasksHelp(purpose string) string {
	return purpose + ": all, or some of " + strings.Join(synth.Tasks(), ", ") + " (default: " + strings.Join(defaultTasks, ",") + ")"
}
