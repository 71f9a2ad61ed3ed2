package synth

import (
	"fmt"
	"math/rand/v2"
	"strconv"
)

func poseRunningTotal(random *rand.Rand) Problem {
	start := between(random, 10, 99)
	question := fmt.Sprintf("Start with %d.", start)
	var operations []operation[int]
	for range between(random, 3, 7) {
		amount, factor := between(random, 2, 40), between(random, 2, 4)
		instruction, sign, operand := "Add", "+", amount
		outcomes := func(total int) []int { return nearMisses(total+amount, total-amount) }
		switch random.IntN(5) {
		case 0:
			instruction, sign, operand = "Multiply by", "*", factor
			outcomes = func(total int) []int { return nearMisses(total*factor, total*(factor+1)) }
		case 1, 2:
			instruction, sign = "Subtract", "-"
			outcomes = func(total int) []int { return nearMisses(total-amount, total+amount) }
		}
		question += fmt.Sprintf(" %s %d.", instruction, operand)
		operations = append(operations, operation[int]{outcomes, func(before, after int) string {
			return fmt.Sprintf("%d %s %d = %d", before, sign, operand, after)
		}})
	}
	return chain(question+" What is the result?", start, operations, strconv.Itoa)
}

// nearMisses adds the slips of a miscount and of a lost carry.
func nearMisses(right, wrongOperation int) []int {
	return []int{right, wrongOperation, right + 1, right - 1, right + 10, right - 10}
}
