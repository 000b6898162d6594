//go:build !unix

package harness

import "os"

func peak(*os.ProcessState) int64 { return 0 }
