package synth

import "strings"

var (
	things = strings.Fields(`anchor apple badge basket bell blanket bottle button candle carrot clock coin comb drum
		feather flute fork glove hammer kettle key kite ladder lamp lemon map mirror needle onion pencil
		pillow plate ribbon ring rope scarf shell spoon ticket whistle`)
	names = strings.Fields(`Ada Ben Carla Dev Elena Farid Grace Hugo Iris Jonas Kim Leo Maya Nina Omar Priya Rosa Sam Tara Yusuf`)
)
