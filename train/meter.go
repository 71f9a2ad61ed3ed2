package train

import (
	"fmt"
	"time"
)

// A meter averages the loss and the rate over about the last ten updates.
type meter struct{ count, loss, tokens, seconds float64 }

func (m *meter) add(loss float64, tokens int, elapsed time.Duration) string {
	const keep = 0.9
	*m = meter{keep*m.count + 1, keep*m.loss + loss, keep*m.tokens + float64(tokens), keep*m.seconds + elapsed.Seconds()}
	return fmt.Sprintf("loss %.3f  %.0f tokens/s  ", m.loss/m.count, m.tokens/m.seconds)
}
