package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pepcheck/result"
)

var statedVerdict = regexp.MustCompile(`(?m)^# (linearize|explore): (\S+) (.*)$`)

// Each line "# COMMAND: ANSWER FLAGS" of a file gives that answer, and its bug replays.
func TestLinearizableTypes(t *testing.T) {
	paths, err := findPepperFiles([]string{"../../examples/linearizable", "testdata/linearizable"})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		claims := statedVerdict.FindAllStringSubmatch(string(text), -1)
		if claims == nil {
			t.Errorf("%s states no verdict", path)
		}
		for _, claim := range claims {
			command, want, flags := claim[1], claim[2], strings.Fields(claim[3])
			t.Run(filepath.Base(path)+" "+claim[3], func(t *testing.T) {
				got, schedule := answer(t, append([]string{command, path, "--out", t.TempDir()}, flags...)...)
				if got != want {
					t.Fatalf("%s gives %s, want %s", command, got, want)
				}
				switch result.Verdict(want) {
				case result.Verified, result.Inconclusive, result.Rejected:
					return
				}
				if got, _ := answer(t, "replay", schedule); got != want {
					t.Errorf("replay gives %s, want %s", got, want)
				}
			})
		}
	}
}
