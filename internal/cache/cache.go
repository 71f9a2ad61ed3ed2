// Package cache names the folder that holds what Misstep fetches or builds.
package cache

import (
	"fmt"
	"os"
	"path/filepath"
)

// Path returns an absolute path under $MISSTEP_CACHE, or else under "misstep"
// in the user's cache folder. scripts/common.sh follows the same rule.
func Path(elements ...string) (string, error) {
	root := os.Getenv("MISSTEP_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no cache folder; set MISSTEP_CACHE: %w", err)
		}
		root = filepath.Join(user, "misstep")
	}
	return filepath.Abs(filepath.Join(root, filepath.Join(elements...)))
}
