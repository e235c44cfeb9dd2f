% Functions that the runtime computes itself.
x = [0.3 1 -2.5]; cot(x), sec(x), csc(x), coth(x), sech(x), csch(x), acot(x), pow2(x)
nextpow2([0 1 5 1024 0.3]), tand([0 30 45 90 180 -90]), atan2d(1, -1), conj(x), imag(x)
printf('%.15g\n', cbrt([27 -8 1000 2 0 1e-9 Inf 64 125 0.001])); cbrt(27), cbrt(1000), cbrt(343)
nthroot(27, 3), nthroot(16, 4), nthroot(-32, 5), nthroot(2, 2), nthroot([0 1 81], 4), nthroot(0, 2)
nthroot(8, 1.5)
k = (1:3000).^3; disp(nnz(cbrt(k) != 1:3000))
printf('%.17g ', factorial([12:25 100 170 171]), gamma(12:19)); disp(sum(factorial(0:170) ./ cumprod([1 1:170]) - 1) / eps)
printf('%.12g ', gammaln([0 0.5 1 3 171 1e5]), erf([0 0.1 0.99 1 2 6 -0.3 Inf NaN]), erfc([0.5 1 3 10 25 -2 Inf]));
