package locate

// ModelInfo describes a checkpoint, local or served.
type ModelInfo struct {
	FormatVersion           int
	BaseModel, BaseRevision string
	WeightsSHA256           string
	// Window is the most tokens that the model reads at once.
	Window int
	// Threshold is the step score from which a caller that judges steps one by one should see a mistake.
	Threshold float64
	// Tasks were trained on. HeldOut was kept out on purpose, if it is not empty.
	Tasks   []string
	HeldOut string
}
