package load

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"pepcheck/internal/source"
)

const (
	lockFile     = "pep.lock"
	commitFile   = ".pep-commit" // in a package that is no Git checkout
	checksumFile = ".pep-checksum"
)

// A lock is a pep.lock: the revision of every fetched package.
type lock struct {
	Package []struct{ Source, Override, Commit, Major string }
	file    *source.File // nil if the project has none
}

func (l *loader) readLock() *lock {
	if l.lock == nil {
		l.lock = &lock{}
		if at := l.root.workspace.folder.join(lockFile); l.isFile(at) {
			l.lock.file, _ = l.decode(at, "lock file", l.lock)
		}
	}
	return l.lock
}

// checkout returns the folder that the package manager keeps a repository in.
// It refuses one that the next official build would replace or reject.
func (l *loader) checkout(from string, d dependency) place {
	top := l.root.workspace
	host, repository, _ := strings.Cut(from, ":")
	folder := top.folder.join(cmp.Or(top.Fetch.Vendor, ".pep/deps")).join(domains[host]).join(repository)
	var commit, fork string
	for _, entry := range l.readLock().Package {
		if entry.Source == from && (entry.Major == "" || entry.Major == majorOf(d.Version)) {
			if commit, fork = entry.Commit, entry.Override; entry.Major != "" {
				folder.path += "@v" + entry.Major
			}
			break
		}
	}
	id := folder.identity()
	if l.fetchedFrom[id] != "" || !isFolder(folder.path) {
		return folder
	}
	l.fetchedFrom[id], _, _ = strings.Cut(from, "#")

	var problem string
	switch held := l.commitIn(folder); {
	case fork != top.Overrides[from].source():
		problem = "'[overrides]' and " + lockFile + " disagree on what replaces it"
	case commit == "" && l.lock.file != nil:
		problem = lockFile + " does not list it"
	case commit != "" && held != "" && held != commit:
		problem = fmt.Sprintf("it is at commit %.12s, and %s has %.12s", held, lockFile, commit)
	case top.Fetch.Vendor != "" && l.editedSinceVendored(folder):
		problem = "its files were changed since they were vendored"
	default:
		return folder
	}
	l.errorf(codeManifest, source.Span{}, "'%s' is not the '%s' that the project builds with: %s", folder, from, problem).Notes = l.fetchAdvice()
	return folder
}

func (l *loader) fetchAdvice() []source.Note {
	command := "fetch"
	if l.root.workspace.Fetch.Vendor != "" {
		command = "vendor"
	}
	return []source.Note{{Message: "pepcheck downloads nothing; run 'pepper package " + command + "'"}}
}

// commitIn returns the commit that a checkout holds. It is "" if that is not
// known, or if the checkout is on a branch, which official builds leave alone.
func (l *loader) commitIn(folder place) string {
	head, err := l.read(folder.join(".git/HEAD"))
	if err != nil {
		head, _ = l.read(folder.join(commitFile))
	}
	if strings.HasPrefix(head, "ref:") {
		return ""
	}
	return strings.TrimSpace(head)
}

// editedSinceVendored compares a package with the checksum that was written beside
// it: SHA-256 over the name, size and bytes of every other file, in name order.
func (l *loader) editedSinceVendored(folder place) bool {
	recorded, err := l.read(folder.join(checksumFile))
	if err != nil {
		return false
	}
	files := os.DirFS(folder.path)
	var names []string
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && name != checksumFile {
			names = append(names, name)
		}
		return err
	})
	slices.Sort(names)
	sum := sha256.New()
	for _, name := range names {
		data, unread := fs.ReadFile(files, name)
		err = cmp.Or(err, unread)
		_, _ = fmt.Fprintf(sum, "%s\n%d\n%s", name, len(data), data)
	}
	return err != nil || hex.EncodeToString(sum.Sum(nil)) != strings.TrimSpace(recorded)
}

// majorOf returns the major version that a range starts in: "1" for ">=1.2, <3", and "0.4" for "0.4.2".
func majorOf(versions string) string {
	lowerBound := regexp.MustCompile(`(?:^|,)\s*(?:[>^~]?=?)\s*v?(0\.\d+|\d+)`)
	if match := lowerBound.FindStringSubmatch(versions); match != nil {
		return match[1]
	}
	return ""
}

// IsVendored reports whether a folder is a copy of a package that a project keeps.
func IsVendored(folder string) bool {
	_, err := os.Stat(place{path: folder}.join(checksumFile).path)
	return err == nil
}
