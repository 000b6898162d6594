package native

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"pepcheck/internal/outfile"
	"pepcheck/sched"
)

// CacheVariable names the cache folder, in place of the system's usual one.
const CacheVariable = "PEPCHECK_CACHE"

// The cache holds:
//
//	runtime/HASH/        a Go module with the runtime's source
//	runtime/HASH/build-* a build under way
//	runtime/HASH/warm-*  marks a toolchain and target that have been used
//	programs/HASH/NAME   an executable, and in NAME.sum the hash of its contents
//
// A folder appears whole, by a rename, so builds need no lock. Anything in the
// cache may be deleted or damaged: what is used is checked first, and made again.
type cache string

// What is beyond the newest entries goes, once nobody can be about to use it.
const (
	keptPrograms = 32
	keptRuntimes = 4
	gracePeriod  = 30 * time.Minute
)

func openCache() (cache, error) {
	dir := os.Getenv(CacheVariable)
	if dir == "" {
		system, err := os.UserCacheDir()
		if err != nil {
			return "", cacheError(err)
		}
		dir = filepath.Join(system, "pepcheck")
	}
	dir, err := filepath.Abs(dir)
	return cache(dir), err
}

func cacheError(err error) error {
	return fmt.Errorf("cannot use the build cache (set %s to a folder for it): %w", CacheVariable, err)
}

// build returns the executable that files make, of which main.go is the entry.
func build(ctx context.Context, name string, files map[string][]byte, options Options) (string, error) {
	tools, err := findToolchain()
	if err != nil {
		return "", err
	}
	c, err := openCache()
	if err != nil {
		return "", err
	}
	module := runtimeFiles()
	runtimeKey, toolKey := key(module), key(nil, tools.identity, options.Target.String())
	folder := filepath.Join(string(c), "programs", key(files, name, runtimeKey, toolKey, fmt.Sprint(modeFlags[options.Mode])))
	executable := filepath.Join(folder, name)
	built := func() bool { return touch(folder) && isIntact(executable) }
	if built() {
		return executable, nil
	}

	root := filepath.Join(string(c), "runtime", runtimeKey)
	if unpacked := func() bool { return holds(root, module) }; !unpacked() {
		if err := publish(root, func(dir string) error { return writeFiles(dir, module) }, unpacked); err != nil {
			return "", err
		}
	}
	work, err := os.MkdirTemp(root, "build-")
	if err != nil {
		return "", cacheError(err)
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := writeFiles(work, files); err != nil {
		return "", err
	}
	warm := filepath.Join(root, "warm-"+toolKey)
	if !touch(warm) && options.Slow != nil {
		options.Slow()
	}
	compile := func(dir string) error {
		if err := tools.compile(ctx, work, filepath.Join(dir, name), options); err != nil {
			return err
		}
		return seal(filepath.Join(dir, name))
	}
	if err := publish(folder, compile, built); err != nil {
		return "", err
	}
	_ = os.WriteFile(warm, nil, 0o666)
	evict(filepath.Dir(folder), keptPrograms)
	evict(filepath.Dir(root), keptRuntimes)
	return executable, nil
}

const sumExtension = ".sum"

// checksum covers what running a file depends on: its contents, and that it may be run.
func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	hash := xxh3.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x %v\n", hash.Sum128().Bytes(), info.Mode()&0o100), err
}

// seal records the checksum of a new executable.
func seal(executable string) error {
	sum, err := checksum(executable)
	if err == nil {
		err = os.WriteFile(executable+sumExtension, []byte(sum), 0o666)
	}
	if err != nil {
		return cacheError(err)
	}
	return nil
}

// isIntact reports whether an executable is as it was sealed, and marks it as used.
func isIntact(executable string) bool {
	sum, err := checksum(executable)
	sealed, _ := os.ReadFile(executable + sumExtension)
	return err == nil && sum == string(sealed) && touch(executable)
}

// runtimeFiles returns the module that generated code is built in.
func runtimeFiles() map[string][]byte {
	files := map[string][]byte{"go.mod": []byte("module " + sched.Module + "\n\ngo " + goVersion + "\n")}
	for folder, source := range map[string]embed.FS{"sched/": sched.Runtime, "internal/outfile/": outfile.Runtime} {
		// An embedded file system has no errors.
		_ = fs.WalkDir(source, ".", func(path string, entry fs.DirEntry, _ error) error {
			if !entry.IsDir() && !strings.HasSuffix(path, "_test.go") {
				files[folder+path], _ = source.ReadFile(path)
			}
			return nil
		})
	}
	return files
}

func key(files map[string][]byte, settings ...string) string {
	hash := xxh3.New()
	_, _ = fmt.Fprintf(hash, "%q", settings)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(hash, "%q %d ", name, len(files[name]))
		_, _ = hash.Write(files[name])
	}
	return fmt.Sprintf("%x", hash.Sum128().Bytes())
}

// touch marks a path as recently used, and reports whether it exists.
func touch(path string) bool { return os.Chtimes(path, time.Time{}, time.Now()) == nil }

// holds reports whether dir has all of files, undamaged; cleaners remove old ones singly.
func holds(dir string, files map[string][]byte) bool {
	for name, content := range files {
		if found, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !bytes.Equal(found, content) {
			return false
		}
	}
	return true
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, content, 0o666)); err != nil {
			return cacheError(err)
		}
	}
	return nil
}

// publish fills a new folder and renames it to dir. If another process got there
// first, its folder stays; a folder that is not complete is replaced.
func publish(dir string, fill func(string) error, complete func() bool) error {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return cacheError(err)
	}
	partial, err := os.MkdirTemp(filepath.Dir(dir), "partial-")
	if err != nil {
		return cacheError(err)
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := fill(partial); err != nil {
		return err
	}
	if os.Rename(partial, dir) == nil || complete() {
		return nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.Rename(partial, dir)); err != nil && !complete() {
		return cacheError(err)
	}
	return nil
}

// evict removes the entries of dir that were used longest ago. It is housekeeping,
// and ignores errors.
func evict(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && isEntry(entry.Name()) {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(keep, len(infos)):] {
		if time.Since(info.ModTime()) > gracePeriod {
			_ = os.RemoveAll(filepath.Join(dir, info.Name()))
		}
	}
}

// isEntry reports whether the cache made a name; the folder may be anyone's.
func isEntry(name string) bool {
	return strings.HasPrefix(name, "partial-") || len(name) == 32 && strings.Trim(name, "0123456789abcdef") == ""
}
