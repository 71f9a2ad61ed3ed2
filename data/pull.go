package data

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/misstep/misstep/internal/cache"
)

const (
	benchmarkFolder = "big-bench-mistake"
	benchmarkURL    = "https://raw.githubusercontent.com/WHGTyen/BIG-Bench-Mistake/270683a4ecce6f3b22c4ab28a204ab8fa09f2517"

	maxDownloadBytes = 64 << 20
	downloadTimeout  = 2 * time.Minute
)

type benchmarkFile struct{ task, sha256 string }

// In the paper's order.
var benchmarkFiles = []benchmarkFile{
	{"word_sorting", "e9deb2c57f7fc87f2d10336bc350c93c599bd3f483e3fb0ffb54854257ef8159"},
	{"tracking_shuffled_objects", "637282d5721b76fb5a1d3b1eedef0b476b2a6634bd91f281ca69b782a670bd42"},
	{"logical_deduction", "f521efec7c975558ac6a35e8d66a84bc17ff696865c622bc93604307bc63f0cd"},
	{"multistep_arithmetic", "b3f9a99e62bdcb758d6cafc531a43f6d6bca6812190cce4f982d1c01ac0767d3"},
	{"dyck_languages", "38cf1f524d119ce8d12c21d933ed8aa8d82bb5a36c4f6e71ed499ede234512f4"},
}

// DefaultDir is where the public data lives: $MISSTEP_DATA, or else the cache folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("MISSTEP_DATA"); dir != "" {
		return dir, nil
	}
	return cache.Path("data")
}

// Pull makes sure that dir holds BIG-Bench Mistake, and returns the folder of its files.
// It verifies the files that are there, never overwrites one, and downloads the rest
// from a pinned commit. It names each download on log.
func Pull(ctx context.Context, dir string, log io.Writer) (string, error) {
	return pull(ctx, benchmarkURL, benchmarkFiles, dir, log)
}

func pull(ctx context.Context, baseURL string, files []benchmarkFile, dir string, log io.Writer) (string, error) {
	// A clone of the data set's repository has the files at its top.
	if _, err := os.Stat(filepath.Join(dir, files[0].task+".jsonl")); err != nil {
		dir = filepath.Join(dir, benchmarkFolder)
	}
	contents := map[string][]byte{}
	for _, file := range files {
		name := file.task + ".jsonl"
		source := filepath.Join(dir, name)
		content, err := os.ReadFile(source)
		if errors.Is(err, os.ErrNotExist) {
			fmt.Fprintln(log, "Downloading", name)
			source = baseURL + "/" + name
			if content, err = download(ctx, source); err != nil {
				return "", fmt.Errorf("cannot download BIG-Bench Mistake (MISSTEP_DATA or --data can name a local copy): %w", err)
			}
			contents[name] = content
		}
		if err != nil {
			return "", err
		}
		if err := verify(content, source, file.sha256); err != nil {
			return "", err
		}
	}
	// Nothing is stored until all is verified: some tasks alone would pass for the data set.
	for name, content := range contents {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return "", err
		}
		if err := maybe.WriteFile(filepath.Join(dir, name), content, 0o644); err != nil {
			return "", err
		}
	}
	return dir, nil
}

func verify(content []byte, source, want string) error {
	if sum := fmt.Sprintf("%x", sha256.Sum256(content)); sum != want {
		return fmt.Errorf("%s is not the pinned file: its SHA-256 checksum is %s, want %s", source, sum, want)
	}
	return nil
}

func download(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxDownloadBytes))
}
