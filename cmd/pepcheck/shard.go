package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pepcheck/explore"
	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched/rt/given"
	"pepcheck/sched/schedule"
)

// shardFlag adds --shard.
func shardFlag(cmd *cobra.Command, shard *search.Shard) {
	cmd.Flags().Var(&checkedFlag{"I/N", "", func(text string) (err error) {
		*shard, err = parseShard(text, os.Getenv)
		return err
	}}, "shard", "do part I of N, from 0, for 'pepcheck merge'; auto or auto/N asks Slurm or Kubernetes")
}

const (
	slurmArray      = "SLURM_ARRAY_TASK_"
	kubernetesIndex = "JOB_COMPLETION_INDEX"
)

func parseShard(text string, env func(string) string) (search.Shard, error) {
	index, count, counted := strings.Cut(text, "/")
	if index == "auto" {
		switch slurm, kubernetes := env(slurmArray+"ID"), env(kubernetesIndex); {
		case slurm != "" && !counted:
			return slurmShard(env)
		case slurm != "":
			index = slurm
		case kubernetes == "":
			return search.Shard{}, fmt.Errorf("neither %sID nor %s is set", slurmArray, kubernetesIndex)
		case !counted:
			return search.Shard{}, errors.New("a Kubernetes pod is not told how many there are; write auto/N, with the Job's completions for N")
		default:
			index = kubernetes
		}
	}
	i, badIndex := strconv.Atoi(index)
	n, badCount := strconv.Atoi(count)
	if badIndex != nil || badCount != nil {
		return search.Shard{}, errors.New("expected I/N, such as 0/4, or auto or auto/N")
	}
	return newShard(i, n)
}

// slurmShard numbers the tasks of a job array from 0.
func slurmShard(env func(string) string) (search.Shard, error) {
	var err error
	number := func(name string) int {
		n, bad := strconv.Atoi(env(slurmArray + name))
		if bad != nil {
			err = fmt.Errorf("%s%s is not a number; write auto/N", slurmArray, name)
		}
		return n
	}
	id, first, last, count := number("ID"), number("MIN"), number("MAX"), number("COUNT")
	if err != nil {
		return search.Shard{}, err
	} else if last-first+1 != count {
		return search.Shard{}, errors.New("the array's indices have gaps; to run some shards again, write auto/N")
	}
	return newShard(id-first, count)
}

func newShard(index, count int) (search.Shard, error) {
	if count < 1 || count > explore.MostShards {
		return search.Shard{}, fmt.Errorf("expected from 1 to %d shards", explore.MostShards)
	} else if index < 0 || index >= count {
		return search.Shard{}, fmt.Errorf("there is no shard %d: they are counted from 0 to %d", index, count-1)
	}
	return search.Shard{Index: index, Count: count}, nil
}

// describeShard adds to a shard's report what all shards of a search must have alike:
// every flag that is not known to leave the work as it is, and what the program read of
// its environment and input.
func (s *searchFlags) describeShard(shard *result.Shard, cmd *cobra.Command, args []string) {
	free := []string{"shard", "time", "max-memory", "jobs", "seed", "include", "out", "format", "html", "coverage", "timeline", "help", "env", "stdin"}
	flags := map[string]string{"pepcheck's version": version(), "the arguments": fmt.Sprintf("%q", args)}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(free, f.Name) {
			flags["--"+f.Name] = f.Value.String()
		}
	})
	flags["--define"] = fmt.Sprintf("%q", schedule.JoinDefines(s.options.Defines))
	shard.Flags, shard.Given = flags, map[string]string{}

	var held []string
	digest := func(what string, content []byte) {
		if shard.Given[what] = fmt.Sprintf("%x", sha256.Sum256(content)); len(content) > 0 {
			held = append(held, what)
		}
	}
	prefixes, input := s.search.Reads.Asked()
	for _, prefix := range prefixes {
		what := "the environment"
		if prefix != "" {
			what = "the variable " + strings.TrimSuffix(prefix, "=")
		}
		digest(what, given.Environment(s.search.Config.Env, prefix))
	}
	if input > 0 {
		digest("standard input", s.search.Config.Stdin)
	}
	s.disclose("the shard's JSON report holds a digest of", held)
}
