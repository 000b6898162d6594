package main

import "fmt"

type node struct{ left, right *node }

func grow(depth int) *node {
	if depth == 0 {
		return &node{}
	}
	return &node{grow(depth - 1), grow(depth - 1)}
}

func size(n *node) int {
	if n.left == nil {
		return 1
	}
	return 1 + size(n.left) + size(n.right)
}

func main() {
	total := 0
	for range 80 {
		total += size(grow(16))
	}
	fmt.Println(total)
}
