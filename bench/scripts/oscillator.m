repeats = 1;
for r = 1:repeats
  mu = 1 + r / 1000;
  f = @(t, y) [y(2); mu * (1 - y(1)^2) * y(2) - y(1)];
  y = [2; 0]; h = 1e-4; t = 0;
  for k = 1:200000
    k1 = f(t, y);
    k2 = f(t + h/2, y + h/2 * k1);
    k3 = f(t + h/2, y + h/2 * k2);
    k4 = f(t + h, y + h * k3);
    y = y + h/6 * (k1 + 2*k2 + 2*k3 + k4);
    t = t + h;
  end
  printf("%.6f %.6f\n", y(1), y(2));
end
