package explore

import (
	"context"
	"errors"
	"time"

	"pepcheck/explore/search"
	"pepcheck/reports/result"
	"pepcheck/sched"
	"pepcheck/trace"
)

// About what it takes to confirm, explain, save and print a finding.
const (
	findingTime = 2 * time.Millisecond
	stepTime    = 10 * time.Microsecond
	stepBytes   = 2 << 10

	mostCompared = 16      // findings that are given their causes
	fewestListed = 1 << 10 // steps, however little is left of the budgets
)

// findings confirms, shrinks and saves each bug. That goes on after Ctrl-C and past
// the budgets, so that nothing found is lost; but shrinking stops, and less is listed.
func findings(ctx context.Context, tasks []*search.Task, options Options) (found []result.Finding, failure error) {
	seen, bugs, owed := map[identity]bool{}, 0, time.Duration(0)
	for _, task := range tasks {
		bugs, owed = bugs+len(task.Keys()), owed+timeToReport(task)
	}
	for _, task := range tasks {
		machine := task.Options(context.WithoutCancel(ctx))
		machine.Claim, machine.Overdue, machine.MaxHeap = nil, nil, options.MaxMemory // it holds more than a search's machine: all threads, and the output
		fewer := thrift{task: task}
		for _, key := range task.Keys() {
			if len(found) > 0 && !options.All && !options.Outcomes {
				break
			}
			run := task.Run(key)
			plain, cancel := context.WithTimeout(ctx, options.timeLeft()-owed)
			owed -= timeFor(run)
			task := fewer.witness(plain, key)
			run = task.Run(key)
			tell := func(run sched.Run, config sched.Config) (told telling, err error) {
				if machine.Config = config; len(run.Steps) <= 8*options.stepsThatFit() {
					run = trace.Shrink(plain, task.Program, machine, run)
				}
				listed := min(trace.MostListed, options.stepsThatFit()/max(1, bugs), int(min(options.timeLeft()-owed, time.Hour)/stepTime))
				finding, err := trace.ExplainLast(max(listed, fewestListed), task.Program, machine, run)
				return telling{run, config, finding}, err
			}
			told, err := tell(run, task.Config)
			if err == nil && task.Program.Source.Log == nil && !seen[identify(told.finding)] {
				t := teller{task, key, options, tell, new(true)}
				told = t.leastStalled(plain, t.plainest(plain, told))
			}
			if err == nil && told.finding.Omitted == 0 && len(found) < mostCompared && !seen[identify(told.finding)] {
				machine.Config = told.config
				told.finding.Causes = trace.Causes(plain, task.Program, machine, told.run)
			}
			if cancel(); err != nil {
				return found, err
			}
			finding := told.finding
			if seen[identify(finding)] {
				continue
			}
			seen[identify(finding)] = true
			if options.Save != nil {
				finding.Schedule, err = options.Save(told.run, told.config)
				failure = errors.Join(failure, err)
			}
			found = append(found, finding)
		}
	}
	return found, failure
}

func timeFor(run sched.Run) time.Duration {
	return findingTime + time.Duration(len(run.Steps))*stepTime
}

// timeToReport returns how long the bugs found so far will take, without shrinking.
func timeToReport(task *search.Task) (sum time.Duration) {
	for _, key := range task.Keys() {
		sum += timeFor(task.Run(key))
	}
	return sum
}

// stepsThatFit returns how many steps the memory budget has room to list.
func (o Options) stepsThatFit() int {
	if o.MaxMemory == 0 {
		return trace.MostListed
	}
	return int(min(newMemory(o.MaxMemory).percent(80)/stepBytes, 1<<24))
}
