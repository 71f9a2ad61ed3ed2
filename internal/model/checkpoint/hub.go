package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gomlx/go-huggingface/hub"
)

// DefaultBase is the largest model that two cores train in minutes.
const DefaultBase = "sentence-transformers/all-MiniLM-L6-v2"

var pinnedRevisions = map[string]string{DefaultBase: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}

var (
	hubName       = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?(@\w[\w.-]*)?$`)
	pretrainedSet = []string{configFile, tokenizerFile, weightsFile}
)

// fetch returns the model's folder in the hub's cache, downloading what is not there.
func fetch(ctx context.Context, name string, log io.Writer) (string, Base, error) {
	if !hubName.MatchString(name) {
		return "", Base{}, fmt.Errorf("base %s: no such folder", name)
	}
	model, revision, _ := strings.Cut(name, "@")
	revision = cmp.Or(revision, pinnedRevisions[model], "main")

	// The client always goes to the network, even for a commit that it has.
	cacheDir := hubCacheDir()
	snapshot := filepath.Join(cacheDir, "models--"+strings.ReplaceAll(model, "/", "--"), "snapshots", revision)
	if holdsModel(snapshot) {
		return snapshot, Base{model, revision}, nil
	}

	fmt.Fprintf(log, "Fetching %s from the Hugging Face hub\n", model)
	repo := hub.New(model).WithRevision(revision).WithCacheDir(cacheDir).WithAuth(os.Getenv("HF_TOKEN"))
	repo.Verbosity = 0 // It would print to standard output.
	var paths []string
	done := make(chan error, 1) // The client takes no context.
	go func() {
		var err error
		paths, err = repo.DownloadFiles(pretrainedSet...)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", Base{}, ctx.Err()
	case err := <-done:
		if err != nil {
			return "", Base{}, fmt.Errorf("base %s is not a folder, and the Hugging Face hub did not supply it: %w", name, err)
		}
		snapshot = filepath.Dir(paths[0])
		return snapshot, Base{model, filepath.Base(snapshot)}, nil
	}
}

// hubCacheDir follows Python's client, so that both share one copy.
func hubCacheDir() string {
	if dir := os.Getenv("HF_HUB_CACHE"); dir != "" {
		return dir
	}
	if home := os.Getenv("HF_HOME"); home != "" {
		return filepath.Join(home, "hub")
	}
	return hub.DefaultCacheDir()
}

func holdsModel(dir string) bool {
	for _, name := range pretrainedSet {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}
