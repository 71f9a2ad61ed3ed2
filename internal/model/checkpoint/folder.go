package checkpoint

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// A folder's files change all at once or not at all, wherever a writer is killed.
//
// The new files are written to "staging", which one rename turns into "pending".
// From then on they count: readers look there first, and the writer, or the next
// one, moves them into place. Unlike swapping the whole folder, this works on any
// file system, and leaves other files alone.
type folder string

const (
	stagingFolder = ".staging"
	pendingFolder = ".pending"
)

func (f folder) path(elements ...string) string {
	return filepath.Join(string(f), filepath.Join(elements...))
}

func (f folder) read(name string) ([]byte, error) {
	content, err := os.ReadFile(f.path(pendingFolder, name))
	if err != nil {
		return os.ReadFile(f.path(name))
	}
	return content, nil
}

func (f folder) write(files map[string][]byte) error {
	if err := f.commit(files); err != nil {
		return err
	}
	return f.settle()
}

func (f folder) commit(files map[string][]byte) error {
	if err := errors.Join(f.settle(), os.RemoveAll(f.path(stagingFolder))); err != nil {
		return err
	}
	if err := os.MkdirAll(f.path(stagingFolder), 0o755); err != nil {
		return err
	}
	for name, content := range files {
		if err := renameio.WriteFile(f.path(stagingFolder, name), content, 0o644, renameio.WithTempDir(f.path(stagingFolder))); err != nil {
			return err
		}
	}
	return os.Rename(f.path(stagingFolder), f.path(pendingFolder))
}

func (f folder) settle() error {
	entries, err := os.ReadDir(f.path(pendingFolder))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := os.Rename(f.path(pendingFolder, entry.Name()), f.path(entry.Name())); err != nil {
			return err
		}
	}
	return os.Remove(f.path(pendingFolder))
}
