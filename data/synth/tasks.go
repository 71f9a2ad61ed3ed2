package synth

import (
	"errors"
	"fmt"
	"maps"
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

var builtIn = []Task{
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
	{"distinct", nil, poseDistinct},
	{"filtering", nil, poseFiltering},
	{"graph_walk", nil, poseGraphWalk},
	{"guest_list", nil, poseGuestList},
	{"insertion_sort", likeSorting, poseInsertionSort},
	{"largest", nil, poseLargest},
	{"last_few", nil, poseLastFew},
	{"ledger", likeTracking, poseLedger},
	{"lookups", nil, poseLookups},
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

var (
	registered      = map[string]Task{}
	registeredMutex sync.Mutex
)

func allTasks() map[string]Task {
	registeredMutex.Lock()
	defer registeredMutex.Unlock()
	if len(registered) == 0 {
		for _, task := range builtIn {
			registered[task.Name] = task
		}
	}
	return maps.Clone(registered)
}

// Register adds a task to those that Tasks lists, and that studies train on.
func Register(task Task) error {
	if task.Name == "" || task.Pose == nil {
		return errors.New("a task needs a name and a Pose function")
	}
	allTasks()
	registeredMutex.Lock()
	defer registeredMutex.Unlock()
	if _, taken := registered[task.Name]; taken {
		return fmt.Errorf("there is already a task named %q", task.Name)
	}
	registered[task.Name] = task
	return nil
}

// Tasks lists the procedural tasks by name.
func Tasks() []string { return slices.Sorted(maps.Keys(allTasks())) }

// Lookup finds a task by its name.
func Lookup(name string) (Task, error) {
	task, ok := allTasks()[name]
	if !ok {
		return Task{}, fmt.Errorf("unknown task %q: the generated tasks are %s", name, strings.Join(Tasks(), ", "))
	}
	return task, nil
}
