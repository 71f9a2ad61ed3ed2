// Package misstepv1 is the wire contract of Misstep's server, generated from locator.proto.
package misstepv1

// Limits of one call.
const (
	MaxBatchTraces  = 4096
	MaxMessageBytes = 16 << 20
)
