package main

import "fmt"

func main() {
	counts := map[int64]int32{}
	seed := int64(1)
	for range 6000000 {
		seed = seed * 48271 % 2147483647
		counts[seed%200000]++
	}
	var check int64
	for key, count := range counts {
		check += key * int64(count)
	}
	fmt.Println(check)
}
