[Value]
struct Complex {
    var re: double;
    var im: double;
    construct(re: double, im: double) {
        this.re = re;
        this.im = im;
    }
    square_plus(c: Complex): Complex { return Complex(re * re - im * im + c.re, 2.0 * re * im + c.im); }
    norm(): double { return re * re + im * im; }
}

main(): int {
    var inside = 0;
    for (var y in 0..1000) {
        for (var x in 0..1000) {
            var c = Complex(x / 500.0 - 1.5, y / 500.0 - 1.0);
            var z = Complex(0.0, 0.0);
            var i = 0;
            while (i < 200 && z.norm() <= 4.0) {
                z = z.square_plus(c);
                i++;
            }
            if (i == 200) { inside++; }
        }
    }
    print(inside / 1000);
    return 0;
}
