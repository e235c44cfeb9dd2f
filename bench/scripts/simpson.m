repeats = 1;
function s = simpson(f, a, b, n)
  h = (b - a) / n;
  s = f(a) + f(b);
  for k = 1:n-1
    s = s + (2 + 2 * mod(k, 2)) * f(a + k*h);
  end
  s = s * h / 3;
end
for r = 1:repeats
  printf("%.10f\n", simpson(@(x) r / (1 + x^2), 0, 1, 1500000));
end
