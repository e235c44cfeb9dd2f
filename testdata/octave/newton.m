% Newton's method for x^3 - 2x - 5 = 0
f = @(x) x.^3 - 2*x - 5;
df = @(x) 3*x.^2 - 2;
x = 2;
for iter = 1:20
    dx = f(x)/df(x);
    x = x - dx;
    fprintf('%2d  %.12f  %9.2e\n', iter, x, abs(dx));
    if abs(dx) < 1e-8, break; end
end
x
