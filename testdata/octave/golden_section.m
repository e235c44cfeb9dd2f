f = @(x) (x - 2)^2 + sin(3*x);
a = 1; b = 2.5; phi = (sqrt(5) - 1)/2; n = 0;
while (b - a > 1e-5)
  c = b - phi*(b - a); d = a + phi*(b - a);
  if (f(c) < f(d)) b = d; else a = c; endif
  n++;
endwhile
printf("minimum near %.4f after %i steps\n", (a + b)/2, n)
