// Package native finds the native libraries, or says how to get them.
//
// The tokenizer is linked from lib/, where scripts/native.sh points to it.
// XLA's plugin is opened from the cache folder on first use.
package native

/*
#cgo LDFLAGS: -L${SRCDIR}/lib
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// XLA allocates and frees about a gigabyte each training step. By default glibc
// returns it to the kernel each time, and the next step faults it in again.
static void keep_freed_memory(void) {
#ifdef __GLIBC__
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
#endif
}

// Only the main arena keeps blocks that large, and a thread keeps the arena it
// first gets, so this has to come before Go starts any.
__attribute__((constructor)) static void before_threads(void) {
#ifdef __GLIBC__
	mallopt(M_ARENA_MAX, 1);
#endif
}
*/
import "C"

import (
	"fmt"
	"os"
	"sync"

	"github.com/gomlx/gomlx/backends"
	"github.com/gomlx/gomlx/backends/xla"

	"github.com/misstep/misstep/internal/cache"
)

// XLA returns the process's one XLA backend, on the CPU.
var XLA = sync.OnceValues(func() (backends.Backend, error) {
	plugin, err := cache.Path("xla-cpu-pjrt-0.0.1", "xla_cpu_pjrt.so")
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(plugin); err != nil {
		return nil, fmt.Errorf("XLA's CPU plugin is not at %s: run `make setup` in Misstep's source folder", plugin)
	}
	C.keep_freed_memory()
	xla.EnableAutoInstall(false)
	backend, err := xla.New(plugin + ",shared_buffers")
	if err != nil {
		return nil, fmt.Errorf("%s does not load; delete it and run `make setup`: %w", plugin, err)
	}
	return backend, nil
})
