package synth

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
)

// A Task poses problems of one kind.
type Task struct {
	Name string
	// Resembles names the real tasks whose kind of question or step this one shares,
	// in any wording. A fold that holds one of those out does not train on this.
	Resembles []string
	// Pose must take all its chances from random, so that a seed decides the problem.
	Pose func(random *rand.Rand) Problem
}

// The tasks of BIG-Bench Mistake.
var (
	likeSorting    = []string{"word_sorting"}
	likeTracking   = []string{"tracking_shuffled_objects"}
	likeDeduction  = []string{"logical_deduction"}
	likeArithmetic = []string{"multistep_arithmetic"}
	likeDyck       = []string{"dyck_languages"}
)

// tasksMutex guards tasks, which Register adds to.
var tasksMutex sync.Mutex

var tasks = []Task{
	{"alphabetical_order", likeSorting, poseAlphabeticalOrder},
	{"swaps", likeTracking, poseSwaps},
	{"line_up", likeDeduction, poseLineUp},
	{"nested_sums", likeArithmetic, poseNestedSums},
	{"brackets", likeDyck, poseBrackets},

	{"acronym", likeSorting, poseAcronym},
	{"boolean", likeArithmetic, poseBoolean},
	{"cipher", nil, poseCipher},
	{"copying", nil, poseCopying},
	{"counting", nil, poseCounting},
	{"dates", nil, poseDates},
	{"dials", nil, poseDials},
	{"distinct", nil, poseDistinct},
	{"filtering", nil, poseFiltering},
	{"graph_walk", nil, poseGraphWalk},
	{"guest_list", nil, poseGuestList},
	{"insertion_sort", likeSorting, poseInsertionSort},
	{"largest", nil, poseLargest},
	{"last_few", nil, poseLastFew},
	{"ledger", likeTracking, poseLedger},
	{"lookups", nil, poseLookups},
	{"queue", nil, poseQueue},
	{"rearranging", nil, poseRearranging},
	{"repainting", nil, poseRepainting},
	{"reversing", nil, poseReversing},
	{"rewriting", nil, poseRewriting},
	{"switches", nil, poseSwitches},
	{"tally", nil, poseTally},
	{"unit_conversion", likeArithmetic, poseUnitConversion},

	{"grid_walk", nil, poseGridWalk},
	{"list_edits", nil, poseListEdits},
	{"running_total", likeArithmetic, poseRunningTotal},
	{"trades", likeTracking, poseTrades},
}

// Register adds a task to those that Tasks lists, and that studies train on.
func Register(task Task) error {
	if task.Name == "" || task.Pose == nil {
		return errors.New("a task needs a name and a Pose function")
	}
	tasksMutex.Lock()
	defer tasksMutex.Unlock()
	if slices.ContainsFunc(tasks, func(t Task) bool { return t.Name == task.Name }) {
		return fmt.Errorf("there is already a task named %q", task.Name)
	}
	tasks = append(tasks, task)
	return nil
}

func registered() []Task {
	tasksMutex.Lock()
	defer tasksMutex.Unlock()
	return tasks
}

// Tasks lists the procedural tasks by name.
func Tasks() []string {
	return slices.Sorted(slices.Values(each(registered(), func(_ int, task Task) string { return task.Name })))
}

// Lookup finds a task by its name.
func Lookup(name string) (Task, error) {
	for _, task := range registered() {
		if task.Name == name {
			return task, nil
		}
	}
	return Task{}, fmt.Errorf("unknown task %q: the generated tasks are %s", name, strings.Join(Tasks(), ", "))
}
