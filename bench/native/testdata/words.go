package main

import (
	"fmt"
	"strconv"
	"strings"
)

func main() {
	counts := map[string]int32{}
	seed := int64(1)
	for range 200 {
		var text strings.Builder
		for range 10000 {
			seed = seed * 48271 % 2147483647
			text.WriteString("word" + strconv.FormatInt(seed%5000, 10) + " ")
		}
		for _, word := range strings.Split(text.String(), " ") {
			counts[word]++
		}
	}
	fmt.Println(len(counts), counts["word42"])
}
