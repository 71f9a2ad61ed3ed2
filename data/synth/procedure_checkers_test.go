package synth_test

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/misstep/misstep/data"
)

// A solved procedure is the question's items, and the state before the first and after each.
type solved struct{ items, states []string }

// A procedureChecker solves a question. States are words with a space between them, and a table has its keys among them.
type procedureChecker func(question string) solved

func scan(items []string, start string, next func(state []string, item string) []string) solved {
	s := solved{items, []string{start}}
	for _, item := range items {
		s.states = append(s.states, strings.Join(next(strings.Fields(s.states[len(s.states)-1]), item), " "))
	}
	return s
}

func itemsOf(question string) []string {
	return findAll(`[^\s,]+`, question[strings.LastIndex(question, ":")+1:])
}

func overItems(start string, next func(question string, state []string, item string) []string) procedureChecker {
	return func(q string) solved {
		return scan(itemsOf(q), start, func(state []string, item string) []string { return next(q, state, item) })
	}
}

// overEvents takes the sentences that match event, after a start that the first group of its pattern holds.
func overEvents(start, event string, next func(question string, state, event []string) []string) procedureChecker {
	return func(q string) solved {
		return scan(findAll("(?i)("+event+`)\.`, q), strings.Join(plain(find(start, q)), " "), func(state []string, item string) []string {
			return next(q, state, re("(?i)"+event).FindStringSubmatch(strings.ToLower(item)))
		})
	}
}

func add(table []string, key string, amount int) []string {
	at := slices.Index(table, key) + 1
	table[at] = strconv.Itoa(number(table[at]) + amount)
	return table
}

var procedures = map[string]procedureChecker{
	"copying":   overItems("", func(_ string, s []string, item string) []string { return append(s, item) }),
	"reversing": overItems("", func(_ string, s []string, item string) []string { return append([]string{item}, s...) }),
	"filtering": overItems("", func(q string, s []string, item string) []string {
		return slices.DeleteFunc(append(s, item), func(x string) bool { return x == find(`(\S+) from these`, q) })
	}),
	"distinct": overItems("", func(_ string, s []string, item string) []string {
		return append(s, item)[:max(len(s), slices.Index(append(s, item), item)+1)]
	}),
	"last_few": overItems("", func(q string, s []string, item string) []string {
		if s = append(s, item); len(s) > slices.Index(amounts, find(`(\w+) of these`, q)) {
			return s[1:]
		}
		return s
	}),
	"lookups": overItems("", func(q string, s []string, item string) []string {
		return append(s, find(`\b`+item+` (?:means|=|stands for) (\w+)`, q))
	}),
	"cipher": overItems("", func(q string, s []string, item string) []string {
		return append(s, string(rune('a'+(int(item[0]-'a')+number(find(`\d`, q)))%26)))
	}),
	"acronym": overItems("", func(q string, s []string, item string) []string {
		return append(s, string(item[slices.Index(nths, find(`the (\w+) letter`, q))]))
	}),
	"insertion_sort": overItems("", func(_ string, s []string, item string) []string { return slices.Sorted(slices.Values(append(s, item))) }),
	"largest": overItems("", func(_ string, s []string, item string) []string {
		return slices.Sorted(slices.Values(append(s, item)))[len(s):]
	}),
	"counting": overItems("0", func(q string, s []string, item string) []string {
		if item == find(`(\S+) in these`, q) {
			return []string{strconv.Itoa(number(s[0]) + 1)}
		}
		return s
	}),
	"tally": func(q string) solved {
		start := strings.ReplaceAll(find(`choices are (.*?)\.`, q), ",", " 0") + " 0"
		return scan(itemsOf(q), start, func(s []string, item string) []string { return add(s, item, 1) })
	},
	"switches": overEvents(`panel, (.*?)\.`, `(?:flip|toggle) (\w+)`, func(_ string, s, event []string) []string {
		at := slices.Index(s, event[1]) + 1
		s[at] = map[string]string{"on": "off", "off": "on", "open": "shut", "shut": "open", "up": "down", "down": "up"}[s[at]]
		return s
	}),
	"queue": overItems("", func(q string, s []string, item string) []string {
		kind := map[string]string{"Vow": "[aeou]", "Con": "[kmrt]", "Odd": `\d[13579]`, "Eve": `\d[02468]`, "Col": "red|blue|green|pink", "Too": "saw|drill|file|axe"}[q[:3]]
		joins := re("^(?:" + kind + ")$").MatchString(item)
		if sign := map[string]string{"#": "Hash", "@": " at,", "%": "percent", "~": "tilde", "+": "plus", "^": "caret", "&": "ampersand", "!": "bang"}[item]; sign != "" {
			joins = strings.Contains(q, sign) == strings.HasPrefix(q, "Hash")
		}
		facing := slices.Clone[[]string] // oldest first
		if strings.Contains(q, "front") {
			facing = reversed
		}
		switch s = facing(s); {
		case joins:
			return facing(append(s, item))
		case strings.Contains(q, "middle"):
			return facing(slices.Delete(s, (len(s)-1)/2, (len(s)+1)/2))
		}
		return facing(s[1:])
	}),
	"dials": overEvents(`At first, (.*?)\.`, `turn \w+(?: and \w+)*|\w+(?: and \w+)* (?:turn|click on)`, func(q string, s, event []string) []string {
		cycle := plain(find(`through (.*?)\.`, q))
		for at := 0; at < len(s); at += 2 {
			if slices.Contains(strings.Fields(event[0]), s[at]) {
				s[at+1] = append(cycle, cycle[0])[slices.Index(cycle, s[at+1])+1]
			}
		}
		return s
	}),
	"repainting": overEvents(`workshop, (.*?)\.`, `paint the (\w+) (\w+)`, func(_ string, s, event []string) []string {
		s[slices.Index(s, event[1])+1] = event[2]
		return s
	}),
	"ledger": overEvents(`coins, (.*?)\.`, `(\w+) pays (\w+) (\d)`, func(_ string, s, event []string) []string {
		return add(add(s, event[1], -number(event[3])), event[2], number(event[3]))
	}),
	"guest_list": overEvents(`guests are (.*?)\.`, `(\w+) (arrives|joins|leaves|quits)`, func(_ string, s, event []string) []string {
		if event[2] == "arrives" || event[2] == "joins" {
			return append(s, event[1])
		}
		return slices.DeleteFunc(s, func(who string) bool { return who == event[1] })
	}),
	"rewriting": overEvents(`reads (.*?)\.`, `(?:replace|change) (\w+) \w+ (\w+)`, func(_ string, s, event []string) []string {
		s[slices.Index(s, event[1])] = event[2]
		return s
	}),
	"graph_walk": overEvents(`start at (\w+)`, `take (\w+)`, func(q string, s, event []string) []string {
		return append(s, find(`\b`+s[len(s)-1]+` by `+event[1]+` to (\w+)`, q))
	}),
	"dates": overEvents(`Today is (.*?)\.`, `wait (\d) days|(\d) days pass`, func(_ string, s, event []string) []string {
		day, _ := time.Parse("January 2 2006", strings.Join(s, " ")+" 2001")
		return plain(day.Add(time.Duration(number(event[1]+event[2])) * 24 * time.Hour).Format("January 2"))
	}),
}

// plain drops the punctuation and the linking words of a state.
func plain(text string) []string {
	return slices.DeleteFunc(findAll(`-?\w+|[#@%&+~^!?]`, strings.ToLower(text)), func(word string) bool {
		return slices.Contains([]string{"is", "has", "then", "nothing"}, word)
	})
}

const anyLabel = `(?:copy|reversal|result|list|view|translation|code|acronym|order|count|best|panel|state|tally|ledger|party|line|route|date)`

var (
	procedureIntro = `(?i)^(Let's go through|I will work from|To answer this|We take things)`
	procedureStart = `(?i)^(?:(?:To begin with, )?` + anyLabel + `:|Before anything happens we have) (.*)`
	procedureRecap = `(?i)^(?:That is all of them\. The final \w+ is|Nothing is left to do, and we have|So the answer is) (.*)`
	procedureSteps = []string{
		`^Take "(.*)"\. That gives (.*)`, `^Next, (.*?)\. ` + anyLabel + `: (.*)`, `^After (.*), we get (.*)`, `^(.*)\. So the \w+ is now: (.*)`,
		`^(.*?) \| \w+ = (.*)`, `^(.*?), so \w+: (.*)`, `^(.*?) => \w+ (.*)`, `^(.*?) -> (.*)`, `^(.*?): (.*)`,
	}
)

func (p procedureChecker) firstMistake(trace data.Trace) int {
	s, read := p(trace.Input), 0
	holds := func(state string) bool { return strings.Join(plain(state), " ") == s.states[read] }
	return firstWrong(trace, func(step string) bool {
		switch {
		case re(procedureIntro).MatchString(step):
			return true
		case re(procedureStart).MatchString(step):
			return holds(find(procedureStart, step))
		case re(procedureRecap).MatchString(step):
			return read == len(s.items) && holds(find(procedureRecap, step))
		case data.StatesAnswer(step):
			return read == len(s.items) && strings.Contains(" "+s.states[read]+" ", " "+strings.ToLower(find(`for (\w+)`, step))+" "+trace.Answer+" ")
		}
		m := re(procedureSteps[slices.IndexFunc(procedureSteps, func(form string) bool { return re(form).MatchString(step) })]).FindStringSubmatch(step)
		read++
		return read <= len(s.items) && strings.EqualFold(m[1], s.items[read-1]) && holds(m[2])
	})
}
