package main

import (
	"fmt"
	"slices"
)

func main() {
	var numbers []int64
	seed := int64(1)
	for range 2000000 {
		seed = seed * 48271 % 2147483647
		numbers = append(numbers, seed)
	}
	slices.Sort(numbers)
	var check int64
	for _, number := range numbers {
		check = (check*31 + number) % 1000000007
	}
	fmt.Println(check)
}
