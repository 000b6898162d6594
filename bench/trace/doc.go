// Package trace measures what `pepcheck trace` costs. Run it on Linux as root,
// on a machine that is doing nothing else:
//
//	go run ./bench trace               the first two of these, briefly
//	go run ./bench trace -calls 9      the cost of each kind of call, as the median of so many runs
//	go run ./bench trace -server 3m    the example server's loss of throughput, measured for so long
//	go run ./bench trace -tasks 2m     the same for a job server made of tasks, and its loss with no tracer
//	go run ./bench trace -memory 10m   the tracer's memory over so long a trace
package trace
