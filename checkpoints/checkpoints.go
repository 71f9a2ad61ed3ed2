// Package checkpoints embeds the shipped model. model.Shipped loads it, and README.md is its card.
package checkpoints

import "embed"

// Files holds the checkpoint, in the folder "shipped".
//
//go:embed shipped/*.json shipped/*.safetensors shipped/*.txt
var Files embed.FS
