package data

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
)

// A Set names a public data set that is one file.
type Set string

// GSM8K is that set's training problems, for LoadWorkedProblems. MRGSM8K is labelled traces, to score only.
const (
	GSM8K   Set = "gsm8k"
	MRGSM8K Set = "mr-gsm8k"
)

type pinnedFile struct{ url, sha256 string }

var pinnedFiles = map[Set]pinnedFile{
	GSM8K: {
		"https://raw.githubusercontent.com/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/train.jsonl",
		"17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465",
	},
	MRGSM8K: {
		"https://raw.githubusercontent.com/RUCBM/DeepCritic/6a0cde9e58bc20ac69eecf79e36fac661d28eb6f/data/Mr-GSM8K/processed_test.json",
		"b71cc9e1e9dc3148f5753b8f6fa3b3999101c7766090fc58b3f234bc3eae5a7c",
	},
}

// PullFile is Pull for a set of one file, and returns that file's path.
func PullFile(ctx context.Context, set Set, dir string, log io.Writer) (string, error) {
	file, ok := pinnedFiles[set]
	if !ok {
		return "", fmt.Errorf("unknown data set %q: want %s, %s or %s", set, benchmarkFolder, GSM8K, MRGSM8K)
	}
	return file.pull(ctx, filepath.Join(dir, string(set), path.Base(file.url)), log)
}

func (f pinnedFile) pull(ctx context.Context, target string, log io.Writer) (string, error) {
	content, err := os.ReadFile(target)
	if err == nil {
		return target, verify(content, target, f.sha256)
	}
	if !errors.Is(err, os.ErrNotExist) {
		return "", err
	}
	fmt.Fprintln(log, "Downloading", target)
	if content, err = download(ctx, f.url); err != nil {
		return "", fmt.Errorf("cannot download %s: %w", target, err)
	}
	if err := verify(content, f.url, f.sha256); err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return "", err
	}
	return target, maybe.WriteFile(target, content, 0o644)
}
