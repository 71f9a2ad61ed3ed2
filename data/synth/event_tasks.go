package synth

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Procedures that follow events from a given start.

// story tells the events as sentences, between a setting and a question.
func story(random *rand.Rand, setting string, events []string, question string) string {
	link := pick(random, "", "Then ", "- ")
	return setting + "." + strings.Join(each(events, func(_ int, event string) string { return " " + capital(link+event) + "." }), pick(random, "", "\n")) + " " + question
}

func table(keys, values []string, verb string) string {
	return strings.Join(each(keys, func(i int, key string) string { return key + " " + verb + " " + values[i] }), ", ")
}

func poseSwitches(random *rand.Rand) Problem {
	keys, both := sample(random, between(random, 3, 6), colours), pick(random, []string{"on", "off"}, []string{"open", "shut"}, []string{"up", "down"})
	start, flipped, verb := draws(random, len(keys), both), draws(random, between(random, 3, 7), keys), pick(random, "flip ", "toggle ")
	events := each(flipped, func(_ int, key string) string { return verb + key })
	return procedure{
		question: story(random, "On a panel, "+table(keys, start, "is"), events, "How is {key} now?"), items: events, start: start, label: "panel", keys: keys, strays: both,
		apply: func(panel []string, i int) []string {
			at := slices.Index(keys, flipped[i])
			panel[at] = both[1-slices.Index(both, panel[at])]
			return panel
		},
	}.pose(random)
}

func poseRepainting(random *rand.Rand) Problem {
	keys := someWords(random, between(random, 3, 6))
	start, painted := sample(random, len(keys), colours), draws(random, between(random, 3, 6), keys)
	paints := draws(random, len(painted), colours)
	events := each(painted, func(i int, key string) string { return "paint the " + key + " " + paints[i] })
	return procedure{
		question: story(random, "In a workshop, "+table(keys, start, "is"), events, "What colour is the {key}?"), items: events, start: start, label: "state", keys: keys, strays: colours,
		apply: func(now []string, i int) []string {
			now[slices.Index(keys, painted[i])] = paints[i]
			return now
		},
	}.pose(random)
}

func poseTally(random *rand.Rand) Problem {
	keys := someWords(random, between(random, 2, 4))
	items := draws(random, between(random, 4, 10), keys)
	return procedure{
		question: "The choices are " + strings.Join(keys, ", ") + ". " + ask(random, items, "Count the votes, and give those for {key}", "Tally these, and report {key}"),
		items:    items, start: slices.Repeat([]string{"0"}, len(keys)), label: "tally", keys: keys, strays: strings.Fields("0 1 2 3 4"),
		apply: func(tally []string, i int) []string {
			at := slices.Index(keys, items[i])
			tally[at] = strconv.Itoa(numberIn(tally[at]) + 1)
			return tally
		},
	}.pose(random)
}

func poseLedger(random *rand.Rand) Problem {
	people := somePeople(random, between(random, 3, 5))
	start := numerals(random, len(people))
	var payments [][3]int
	events := each(make([]int, between(random, 3, 6)), func(i, _ int) string {
		order := random.Perm(len(people))
		payments = append(payments, [3]int{order[0], order[1], between(random, 1, 9)})
		return fmt.Sprintf("%s pays %s %d", people[order[0]], people[order[1]], payments[i][2])
	})
	return procedure{
		question: story(random, "In coins, "+table(people, start, "has"), events, "How many has {key}?"), items: events, start: start, label: "ledger", keys: people, strays: start,
		apply: func(coins []string, i int) []string {
			from, to, amount := payments[i][0], payments[i][1], payments[i][2]
			coins[from], coins[to] = strconv.Itoa(numberIn(coins[from])-amount), strconv.Itoa(numberIn(coins[to])+amount)
			return coins
		},
	}.pose(random)
}

func poseGuestList(random *rand.Rand) Problem {
	people := somePeople(random, between(random, 5, 9))
	start, movers := people[:between(random, 2, len(people)-1)], sample(random, between(random, 3, len(people)), people)
	verbs := pick(random, [2]string{" arrives", " leaves"}, [2]string{" joins", " quits"})
	events := each(movers, func(_ int, who string) string {
		if slices.Contains(start, who) {
			return who + verbs[1]
		}
		return who + verbs[0]
	})
	return procedure{
		question: story(random, "In order of arrival, the guests are "+strings.Join(start, ", "), events, "Who is there, in that order?"), items: events, start: start, label: "party", strays: people,
		apply: func(guests []string, i int) []string {
			if slices.Contains(start, movers[i]) {
				return slices.DeleteFunc(guests, func(who string) bool { return who == movers[i] })
			}
			return append(guests, movers[i])
		},
	}.pose(random)
}

func poseRewriting(random *rand.Rand) Problem {
	length, edits := between(random, 5, 12), between(random, 2, 5)
	words := someWords(random, length+edits)
	start, fresh := words[:length], words[length:]
	old, form := sample(random, edits, start), pick(random, "replace %s with %s", "change %s to %s")
	events := each(old, func(i int, word string) string { return fmt.Sprintf(form, word, fresh[i]) })
	return procedure{
		question: story(random, "A line reads "+strings.Join(start, " "), events, "How does it read now?"), items: events, start: start, label: "line", strays: words,
		apply: func(line []string, i int) []string {
			if at := slices.Index(line, old[i]); at >= 0 {
				line[at] = fresh[i]
			}
			return line
		},
	}.pose(random)
}

func poseGraphWalk(random *rand.Rand) Problem {
	rooms, doors := someWords(random, between(random, 3, 4)), sample(random, 2, colours)
	leadsTo := map[[2]string]string{}
	var plan []string
	for _, room := range rooms {
		for _, door := range doors {
			leadsTo[[2]string{room, door}] = otherThan(random, room, rooms)
			plan = append(plan, room+" by "+door+" to "+leadsTo[[2]string{room, door}])
		}
	}
	events := each(draws(random, between(random, 3, 6), doors), func(_ int, door string) string { return "take " + door })
	return procedure{
		question: story(random, "Roads go from "+strings.Join(plan, ", ")+". You start at "+rooms[0], events, "What is your route?"), items: events, start: rooms[:1], label: "route", strays: rooms,
		apply: func(route []string, i int) []string {
			return append(route, leadsTo[[2]string{route[len(route)-1], strings.TrimPrefix(events[i], "take ")}])
		},
	}.pose(random)
}

func poseDates(random *rand.Rand) Problem {
	const layout = "January 2"
	start := time.Date(2001, time.Month(between(random, 2, 9)), between(random, 1, 28), 0, 0, 0, 0, time.UTC)
	var days []int
	events := each(make([]int, between(random, 3, 6)), func(i, _ int) string {
		days = append(days, between(random, 2, 9))
		return fmt.Sprintf(pick(random, "wait %d days", "%d days pass"), days[i])
	})
	return procedure{
		question: story(random, "Today is "+start.Format(layout), events, "What is the date?"), items: events, start: []string{start.Format(layout)}, label: "date",
		strays: each(make([]int, 30), func(i, _ int) string { return start.AddDate(0, 0, i).Format(layout) }),
		apply: func(date []string, i int) []string {
			now, _ := time.Parse("2006 "+layout, "2001 "+date[0]) // The generator wrote it.
			return []string{now.AddDate(0, 0, days[i]).Format(layout)}
		},
	}.pose(random)
}
