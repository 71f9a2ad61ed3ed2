package llm_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/data/synth"
	"github.com/misstep/misstep/llm"
)

func ExampleSimulated() {
	problems, err := synth.Problems("grid_walk", 1, 1)
	if err != nil {
		log.Fatal(err)
	}
	for problem := range problems {
		flawless, err := llm.Simulated([]synth.Problem{problem}, 0, 1)
		if err != nil {
			log.Fatal(err)
		}
		reply, err := flawless.Generate(context.Background(), llm.Request{Prompt: problem.Question})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(data.FindAnswer(strings.Split(reply.Text, "\n")) == problem.Target)
	}
	// Output: true
}
