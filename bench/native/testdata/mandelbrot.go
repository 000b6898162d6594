package main

import "fmt"

type point struct{ re, im float64 }

func (z point) squarePlus(c point) point {
	return point{z.re*z.re - z.im*z.im + c.re, 2*z.re*z.im + c.im}
}

func (z point) norm() float64 { return z.re*z.re + z.im*z.im }

func main() {
	inside := 0
	for y := range 1000 {
		for x := range 1000 {
			c, z, i := point{float64(x)/500 - 1.5, float64(y)/500 - 1}, point{}, 0
			for ; i < 200 && z.norm() <= 4; i++ {
				z = z.squarePlus(c)
			}
			if i == 200 {
				inside++
			}
		}
	}
	fmt.Println(inside / 1000)
}
