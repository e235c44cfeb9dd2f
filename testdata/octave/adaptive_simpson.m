1;
function q = adapt(f, a, b, tol)
  m = (a + b)/2;
  coarse = rule(f, a, b);
  q = rule(f, a, m) + rule(f, m, b);
  if abs(q - coarse) > 15*tol
    q = adapt(f, a, m, tol/2) + adapt(f, m, b, tol/2);
  end
end
function q = rule(f, a, b)
  q = (b - a)/6 * (f(a) + 4*f((a + b)/2) + f(b));
end
printf("%.8f\n", adapt(@sqrt, 0, 1, 1e-6), adapt(@(x) x*sin(x), 0, pi, 1e-6));
