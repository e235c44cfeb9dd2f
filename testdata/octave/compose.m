1;
function h = compose(f, g)
  h = @(x) f(g(x));
end
function d = derivative(f)
  step = 1e-5;
  d = @(x) (f(x + step) - f(x - step)) / (2*step);
end
slope = derivative(compose(@sin, @(x) x^2));
printf("%.6f\n", slope(1));
a = 2; scale = @(x) a*x; a = 100;
scale([1 2])
p = @(x) 1;
for root = 1:3
  p = @(x) p(x) * (x - root);
end
p(5)
for method = 1:2
  if method == 1, f = @floor; else f = @(x) x + a; end
  disp(feval(f, 2.5))
end
