package main

import "fmt"

func primesBelow(limit int) (found int) {
	composite := make([]bool, limit)
	for n := 2; n < limit; n++ {
		if !composite[n] {
			found++
			for multiple := n * n; multiple < limit; multiple += n {
				composite[multiple] = true
			}
		}
	}
	return found
}

func main() {
	total := 0
	for range 20 {
		total += primesBelow(4000000)
	}
	fmt.Println(total)
}
