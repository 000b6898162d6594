//go:build !linux

package system

import (
	"io/fs"
	"os"
)

func accessTime(info fs.FileInfo) int64 { return info.ModTime().UnixNano() }

func withPath(file *os.File, f func(string) int64) int64 { return f(file.Name()) }
