package main

import "fmt"

func main() {
	var longest int32
	for start := int64(1); start < 1000000; start++ {
		var steps int32
		for n := start; n != 1; steps++ {
			if n%2 == 0 {
				n /= 2
			} else {
				n = 3*n + 1
			}
		}
		longest = max(longest, steps)
	}
	fmt.Println(longest)
}
