package train

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// lockWait covers a killed run, which holds its lock until the kernel has freed its memory.
const lockWait = 3 * time.Second

// lockFolder creates a run's folder, and keeps other runs out of it until the lock is closed.
func lockFolder(ctx context.Context, dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(filepath.Join(dir, ".lock"))
	_, err := lock.TryLockContext(ctx, lockWait/30)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another process is training in %s", dir)
	}
	return lock, err
}
