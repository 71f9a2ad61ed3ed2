package synth

import (
	"fmt"
	"math/rand/v2"
)

type point struct{ x, y int }

func (p point) String() string { return fmt.Sprintf("(%d, %d)", p.x, p.y) }

type heading struct {
	name   string
	dx, dy int
}

var headings = []heading{{"north", 0, 1}, {"south", 0, -1}, {"east", 1, 0}, {"west", -1, 0}}

func poseGridWalk(random *rand.Rand) Problem {
	start := point{between(random, -9, 9), between(random, -9, 9)}
	question := fmt.Sprintf("A robot stands at %v on a grid where east adds to x and north adds to y.", start)
	var operations []operation[point]
	for range between(random, 3, 7) {
		toward, distance := pick(random, headings...), between(random, 2, 9)
		question += fmt.Sprintf(" It goes %d %s.", distance, toward.name)
		operations = append(operations, operation[point]{
			outcomes: func(from point) []point {
				walk := func(h heading, distance int) point { return point{from.x + h.dx*distance, from.y + h.dy*distance} }
				ends := []point{walk(toward, distance), walk(toward, distance+1), walk(toward, distance-1)}
				for _, other := range headings {
					ends = append(ends, walk(other, distance))
				}
				return ends
			},
			say: func(before, after point) string {
				return fmt.Sprintf("From %v, going %d %s leads to %v.", before, distance, toward.name, after)
			},
		})
	}
	return chain(question+" Where does it end?", start, operations, point.String)
}
